// Presses so that nothing changes: no form is sent, no cookie is set, and the page stays where it is.
// The press that is under way: what was `chosen`, and what the page has tried since.
let pressing = null,
  isGuarded = false;

const click = (element) => {
  const how = { bubbles: true, cancelable: true, composed: true, view: window, isPrimary: true };
  if (tagOf(element) === "option") {
    element.selected = true;
    for (const type of ["input", "change"]) closest(element, "select").dispatchEvent(new Event(type, how));
    return;
  }
  // Following "#" would take an application with routes back to its first page.
  closest(element, 'a[href^="#"], a[href=""]')?.addEventListener("click", (event) => event.preventDefault(), {
    once: true,
  });
  for (const type of opensOnHover(element) ? HOVER_EVENTS : PRESS_EVENTS)
    call(element, "dispatchEvent", new (type.startsWith("pointer") ? PointerEvent : MouseEvent)(type, how));
};

const onForm = (form, submitter) => {
  const attempt = pressing;
  // A menu that sends its form by GET is a list of links.
  if (attempt && chosen.kind === "option" && form === closest(chosen.element, "form") && own(form, "method") === "get")
    return void (attempt.address ??= Object.assign(actionOf(form), { search: queryOf(new FormData(form)) }).href);
  if (attempt?.form !== form) return void (attempt && (attempt.triedForm = true));
  attempt.form = null;
  postBack(form, submitter).catch(() => (attempt.triedForm = true));
};
const onSubmit = (event) => {
  // A pager's own handler may fetch the next page instead.
  if (pressing?.form === event.target && event.eventPhase === event.CAPTURING_PHASE) return;
  const isHandled = event.defaultPrevented;
  event.preventDefault();
  event.stopImmediatePropagation();
  if (!isHandled) onForm(event.target, event.submitter);
};

// A list or a tab may note its state in the address. Any other address is another page, which the crawl will fetch.
const onNavigate = (event) => {
  const to = new URL(event.destination.url),
    withRoute = (address) => address.pathname + address.search + routeOf(address);
  if (!pressing) return;
  const mayStay = pressing.mayLeadOn ? withRoute(to) === withRoute(location) : place(to) === home.place;
  if (event.destination.sameDocument && mayStay) return;
  event.preventDefault();
  if (event.formData) onForm(pressing.form ?? {});
  else if (to.href !== location.href) pressing.address ??= to.href;
};

const guard = () => {
  // Rewriting the page after a postback removes these listeners.
  for (const isEarly of [true, false]) addEventListener("submit", onSubmit, isEarly);
  if (isGuarded) return;
  isGuarded = true;
  navigation.addEventListener("navigate", onNavigate);
  wrap(HTMLFormElement.prototype, "submit", (_, form) => onForm(form));
  wrap(History.prototype, "back forward go", () => {});
  Object.defineProperty(Document.prototype, "cookie", { set() {} });
};

// A router that was kept from changing the address may have changed the view all the same.
const restoreView = () => {
  dispatchEvent(new PopStateEvent("popstate", { state: history.state }));
  if (location.hash) dispatchEvent(new HashChangeEvent("hashchange", { oldURL: location.href, newURL: location.href }));
};
