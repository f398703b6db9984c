// Follows a pager that posts its page's form back, as those of ASP.NET and JSF do. No other form is ever sent.
const PAGER_NAME = /pag(e\$|er|in|ing)|(next|prev)[-_]?page|page[-_]?(next|num|link|button)|scroller/i;
// With these to fill in, "Next" is a step in a questionnaire.
const QUESTIONS = "textarea, input[type=radio], input[type=file], [required]";

const withoutDefaults = (address) => address.origin + address.pathname.replace(/(default|index)?(\.\w+)?(;.*)?$/i, "");
const actionOf = (form) => new URL(attribute(form, "action"), own(document, "baseURI"));

// The form that the control would post back for another page of its list, if it is such a control.
const pagedForm = ({ element, kind, label }) => {
  const form = closest(element, "form");
  if (!form || !["number", "next"].includes(kind) || attribute(form, "method").toLowerCase() !== "post") return null;
  if (withoutDefaults(actionOf(form)) !== withoutDefaults(location)) return null;
  const around = [element, closest(element, "[class*=pag i], [id*=pag i]") ?? element];
  const names = around.flatMap((each) =>
    ["href", "onclick", "name", "id", "class"].map((name) => attribute(each, name)),
  );
  const isNamed = PAGER_NAME.test(names.join(" "));
  // In a pager, unlike a rating, the number before this one is the present page, and cannot be pressed.
  if (kind === "number") return isNamed || isPresentPage(element, Number(label) - 1) ? form : null;
  const asks = [...call(form, "querySelectorAll", QUESTIONS)].some(isVisible);
  const standsByList = () => tagOf(element) === "a" && (closest(element, "table") || followsList(element));
  return !asks && (isNamed || standsByList()) && holdsList(form, 12) ? form : null;
};

// In the page's encoding, which a link's query has too.
const formEncoded = (text) => {
  const link = call(document, "createElement", "a");
  link.href = "http://x/?" + text.replace(/[^\w\x80-\uffff]/g, encodeURIComponent);
  return link.search.slice(1);
};

const queryOf = (fields) =>
  [...fields]
    .filter(([, value]) => typeof value === "string")
    .map((pair) => pair.map(formEncoded).join("=").replaceAll("%20", "+"))
    .join("&");

// Puts the answer in the page's place. The window stays, and with it all that has been gathered.
const postBack = async (form, submitter) => {
  const fields = new FormData(form, submitter);
  const request = /multipart/i.test(attribute(form, "enctype"))
    ? { body: fields }
    : { body: queryOf(fields), headers: { "Content-Type": "application/x-www-form-urlencoded" } };
  const answer = await watchedFetch(actionOf(form), { method: "POST", ...request });
  if (!answer.ok || withoutDefaults(new URL(answer.url)) !== withoutDefaults(location)) throw new Error("not the list");
  const encoding = /charset="?([\w-]+)/i.exec(answer.headers.get("Content-Type"))?.[1] ?? own(document, "characterSet");
  const markup = new TextDecoder(encoding).decode(await answer.arrayBuffer());
  call(document, "open");
  call(document, "write", markup);
  call(document, "close");
};
