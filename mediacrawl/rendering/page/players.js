// Starts players to learn their streams, and tells which stream a script has attached to which player.
const mediaSources = [];
wrap(URL, "createObjectURL", (original, receiver, given) => {
  const address = Reflect.apply(original, receiver, given);
  if (!(given[0] instanceof Blob)) mediaSources.push(address);
  return address;
});

const sourceOf = (player) => player.currentSrc || player.src || player.querySelector("source")?.src || "";
// A player that builds its stream by script may ask for it only once it is started.
const idlePlayers = () =>
  [...walk()].filter(
    (node) => node instanceof HTMLMediaElement && !node.played.length && !/^http/.test(sourceOf(node)),
  );
const hasIdlePlayers = () => idlePlayers().length > 0;
const startPlayers = () => {
  for (const player of idlePlayers())
    Object.assign(player, { muted: true })
      .play()
      ?.catch(() => {});
};

// Players ask for their streams in the order in which they were set up: `early` ones at once, and `late` ones when started.
const attachStreams = ({ early, late, tracks }) => {
  const players = [...piecesOf(gathered)]
    .filter(({ node }) => node instanceof HTMLMediaElement)
    .filter((piece) => /^(blob:|$)/.test(attribute(piece.copy, "src")) && !piece.kids.some(namesSource));
  const turnOf = ({ node, copy }) => mediaSources.indexOf(attribute(copy, "src") || sourceOf(node));
  const isLate = ({ node }) => !early.length || (late.length > 0 && (node.preload === "none" || players.length === 1));
  players.sort((a, b) => turnOf(a) - turnOf(b));
  for (const [some, streams] of [
    [players.filter((player) => !isLate(player)), early],
    [players.filter(isLate), late],
  ])
    if (some.length === streams.length) some.forEach(({ copy }, n) => copy.setAttribute("src", streams[n]));
  if (players.length === 1 && tracks.length && !players[0].node.querySelector("track"))
    players[0].copy.append(Object.assign(inert.createElement("track"), { src: tracks[0] }));
};
const namesSource = ({ tag, copy }) => tag === "source" && !attribute(copy, "src").startsWith("blob:");
