// Publish with `publisher publish examples/poll --open`, and share it with commenters.

const options = [...document.querySelectorAll(".options button")];
const [total, note, save] = ["total", "note", "save"].map((id) => document.getElementById(id));
const report = (error) => {
  note.textContent = error.message;
};

const me = await offprint.user();
const votes = offprint.db.collection("votes");
/** Each person's one vote, by the author that the server recorded. */
let ballots = new Map();
// An id that others could predict would be theirs if they wrote to it first.
const newID = Math.random().toString(36).slice(2);

const votersFor = (option) => [...ballots.values()].filter(({ data }) => data.choice === option.value);

function draw(documents) {
  const valid = documents.filter(({ data }) => options.some((option) => option.value === data?.choice));
  ballots = new Map(valid.map((vote) => [vote.author.id, vote]));
  for (const option of options) {
    const voters = votersFor(option);
    const share = `${Math.round((100 * voters.length) / (ballots.size || 1))}%`;
    option.style.setProperty("--share", share);
    option.querySelector(".share").textContent = share;
    option.querySelector(".voters").textContent = voters.map(({ author }) => author.name).join(", ");
    option.ariaPressed = String(ballots.get(me.id)?.data.choice === option.value);
    option.disabled = me.role === "viewer";
  }
  total.textContent = ballots.size === 1 ? "1 vote" : `${ballots.size} votes`;
  save.hidden = ballots.size === 0;
}

function vote(option) {
  note.textContent = "";
  const mine = ballots.get(me.id);
  const change =
    mine?.data.choice === option.value ? votes.delete(mine.id) : votes.set(mine?.id ?? newID, { choice: option.value });
  change.catch(report);
}

for (const option of options) {
  option.insertAdjacentHTML("beforeend", '<span class="share"></span><span class="voters"></span>');
  option.addEventListener("click", () => vote(option));
}
save.addEventListener("click", () => {
  const rows = options.map((option) => `${option.value},${votersFor(option).length}\n`);
  offprint.downloads.save("results.csv", `choice,votes\n${rows.join("")}`).catch(report);
});
if (me.role === "viewer") note.textContent = "You can follow the results. Voting takes the commenter role.";
votes.subscribe(draw, { onError: report });
