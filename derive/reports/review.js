"use strict";
const data = JSON.parse(document.getElementById("data").textContent);
const sheet = document.getElementById("sheet");
const BATCH = 50;
let current = 0;

// A decision is [points, comment], under the key [question, student, answer].
const keyOf = (question, student, answer) => JSON.stringify([question, student, answer]);
const same = (a, b) => JSON.stringify(a ?? null) === JSON.stringify(b ?? null);
const filed = new Map(data.decisions.map((row) => [keyOf(...row), row.slice(3)]));
const decisions = new Map(filed);
const edits = new Map();
let unsaved = false;
let remembered = true;

function withStorage(action) {
  try {
    return action(localStorage);
  } catch {
    remembered = false; // a browser may forbid storage for local files
  }
}

// Each output folder keeps its own edits, so that one class's never reach another's page.
const store = `${data.store} ${location.pathname}`;

function restore() {
  const kept = withStorage((storage) => JSON.parse(storage.getItem(store))) ?? [];
  for (const [key, edit] of kept) {
    // If the file now says something that this page never did, it was edited by hand and wins.
    const known = edit.before.some((value) => same(value, filed.get(key)));
    if (known && !same(edit.value, filed.get(key))) record(key, edit.value, edit.before);
  }
  remember();
}

function record(key, value, before = edits.get(key)?.before ?? [filed.get(key) ?? null]) {
  edits.set(key, { value, before });
  decisions.delete(key);
  if (value) decisions.set(key, value);
  unsaved = true;
}

function remember() {
  withStorage((storage) => storage.setItem(store, JSON.stringify([...edits])));
}

// A target is the keys under which its decision may stand; the first is used for a new one.
const studentTarget = (question, index, answer) =>
  [answer, ""].map((text) => keyOf(question.id, data.students[index][0], text));

function groupTarget(question, group) {
  const [answer, who] = group.spellings[0];
  if (group.personal) return studentTarget(question, who[0], answer);
  const answers = [...group.spellings.map(([text]) => text), ...(group.older ?? [])];
  return answers.map((text) => keyOf(question.id, "", text));
}

const decisionFor = (target) => decisions.get(target.find((key) => decisions.has(key)));

function decide(target, value) {
  const standing = target.filter((key) => decisions.has(key));
  for (const key of standing.slice(1)) record(key, null);
  record(standing[0] ?? target[0], value);
  remember();
  showProgress();
}

function pendingIn(question, group) {
  if (group.points !== null || decisionFor(groupTarget(question, group))?.[0] != null) return 0;
  const open = ([answer, who]) =>
    who.filter((index) => decisionFor(studentTarget(question, index, answer))?.[0] == null).length;
  return group.spellings.reduce((sum, spelling) => sum + open(spelling), 0);
}

function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter((child) => child));
  return node;
}

// Only for MathML that was built from an allow-list. Students' text is always a text node.
const typeset = (tag, className, innerHTML) => element(tag, { className, innerHTML });
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const nameOf = (index) => data.students[index].slice(0, 2).join(" ").trim();

function inBatches(parent, items, draw) {
  let shown = 0;
  const more = element("button", { type: "button", className: "more" });
  const show = () => {
    more.before(...items.slice(shown, (shown += BATCH)).map(draw));
    more.textContent = `Show more (${(items.length - shown).toLocaleString("en")} left)`;
    if (shown >= items.length) more.remove();
  };
  more.addEventListener("click", show);
  parent.append(more);
  show();
}

function controls(question, target, machine, changed) {
  const points = element("input", {
    type: "number", className: "points", min: 0, max: question.points, step: "any",
    placeholder: machine ?? "", ariaLabel: "Points",
  });
  const comment = element("input", {
    className: "comment", placeholder: "Comment for the student", ariaLabel: "Comment",
  });
  [points.value, comment.value] = (decisionFor(target) ?? [null, ""]).map((value) => value ?? "");
  const form = element("div", { className: "decide" }, points, `/ ${question.points}`, comment);
  form.addEventListener("input", () => {
    const given = points.value !== "" && points.validity.valid ? Number(points.value) : null;
    const said = comment.value.trim();
    decide(target, given === null && !said ? null : [given, said]);
    changed();
  });
  return form;
}

function drawWorking(pieces) {
  const draw = ([kind, content, flag = ""]) => {
    if (kind === "prose") return content;
    const className = `${kind} ${flag}`;
    return kind === "typed" ? element("span", { className }, content) : typeset("span", className, content);
  };
  return element("div", { className: "working" }, ...pieces.map(draw));
}

function drawStep(kind, [before, after, message]) {
  const title = element("b", {}, kind === "wrong" ? "Wrong step: " : "Not checked: ");
  const forms = element("code", {}, before ? `${before}  ⟶  ${after}` : after);
  return element("p", { className: `step ${kind}` }, title, forms, element("br"), message);
}

function drawStudents(question, group, changed) {
  const members = group.spellings.flatMap(([answer, who, text = answer]) =>
    who.map((index) => ({ answer, text, index })));
  const ways = group.spellings.length > 1 ? `, in ${group.spellings.length} spellings` : "";
  const details = element("details", {}, element("summary", {}, `As typed${ways}`));
  const draw = ({ answer, text, index }) => element("div", { className: "student" },
    element("b", {}, nameOf(index)),
    element("span", { className: "soft" }, ` ${data.students[index][2]}`),
    text && element("pre", {}, text),
    !group.personal && controls(question, studentTarget(question, index, answer), null, changed));
  details.addEventListener("toggle", () => inBatches(details, members, draw), { once: true });
  return [details, members];
}

function verdictOf(group) {
  if (group.points === null) return `Pending: ${group.status}`;
  const words = { correct: "Right", incorrect: "Wrong", blank: "Blank" }[group.status];
  const slip = group.slips && group.status === "correct" ? ", with a slip in the working" : "";
  return words + slip + (group.mistake ? `: ${group.mistake}` : "");
}

function drawGroup(question, group) {
  const card = element("article", { className: "group", tabIndex: 0 });
  const verdict = element("b", { className: "verdict" });
  const target = groupTarget(question, group);
  const changed = () => {
    const isPending = pendingIn(question, group) > 0;
    const decided = decisionFor(target)?.[0] != null || (group.points === null && !isPending);
    card.dataset.tone = isPending ? "pending" : decided ? "decided" : group.status;
    verdict.textContent = decided ? "Decided by you" : verdictOf(group);
  };
  const [students, members] = drawStudents(question, group, changed);
  const who = members.length === 1 ? nameOf(members[0].index) : counted(members.length, "student");
  const typed = !group.working && ((group.points !== null && group.taken) || members[0].text);
  const result = group.math ? typeset("div", "result", group.math) : typed && element("pre", {}, typed);
  card.append(...[
    element("div", { className: "head" }, verdict, element("span", { className: "soft" }, who)),
    group.working && drawWorking(group.working),
    group.working && group.taken && element("p", { className: "soft" }, "Taken as the result: ",
      !group.math && element("code", {}, group.taken)),
    result,
    group.pieces && element("p", {}, group.pieces.map((piece) => piece.join(": ")).join("; ")),
    group.message && element("p", { className: "soft" }, group.message),
    group.comment && element("p", { className: "soft" }, `The student is told: ${group.comment}`),
    ...(group.slips ?? []).map((step) => drawStep("wrong", step)),
    ...(group.unchecked ?? []).map((step) => drawStep("unchecked", step)),
    controls(question, target, group.points, changed),
    students,
  ].filter((part) => part));
  changed();
  return card;
}

function showQuestion(index) {
  const question = data.questions[(current = index)];
  if (question) {
    sheet.replaceChildren(element("h2", {}, `${question.id} · ${counted(question.points, "point")}`));
    if (question.key) sheet.append(element("p", { className: "key" }, "Key: ", typeset("span", "", question.key)));
    inBatches(sheet, question.groups, (group) => drawGroup(question, group));
  } else {
    sheet.replaceChildren(element("h2", {}, "Not read"));
    inBatches(sheet, data.unread, ([name, reason, student]) =>
      element("p", {}, student && `${student}: `, element("code", {}, name), ` (${reason})`));
  }
  showProgress();
}

const pendingGroups = (question) => question.groups.filter((group) => pendingIn(question, group));
const tabs = [...data.questions.map(({ id }) => id), ...(data.unread.length ? ["Not read"] : [])]
  .map((label, index) => element("button", { type: "button", onclick: () => showQuestion(index) },
    label, element("span", {}, index === data.questions.length && `${data.unread.length}`)));

function showProgress() {
  const left = data.questions.map((question) => pendingGroups(question).length);
  left.forEach((count, index) => (tabs[index].lastChild.textContent = count ? `${count} pending` : ""));
  tabs.forEach((tab, index) => (tab.ariaCurrent = index === current ? "true" : null));
  const total = left.reduce((sum, count) => sum + count, 0);
  document.getElementById("progress").textContent = [
    counted(data.students.length, "student"),
    total ? `${counted(total, "group")} pending` : "nothing pending",
    unsaved ? "changes not saved yet" : edits.size && "put the saved file beside this page, and grade again",
  ].filter((part) => part).join(" · ");
}

function csvCell(value) {
  if (typeof value !== "string") return value ?? "";
  const inert = /^ *[=+\-@\t\r']/.test(value) && value !== "-" ? `'${value}` : value;
  return `"${inert.replaceAll('"', '""')}"`;
}

function save() {
  const rows = [...decisions].map(([key, value]) => [...JSON.parse(key), ...value].map(csvCell).join(","));
  const text = ["\ufeffquestion,student,answer,points,comment", ...rows, ""].join("\r\n");
  const href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  element("a", { href, download: "decisions.csv" }).click();
  for (const edit of edits.values()) edit.before.push(edit.value);
  remember();
  unsaved = false;
  showProgress();
}

const cards = () => [...sheet.querySelectorAll(".group")];
const focused = () => document.activeElement.closest(".group");

function focusGroup(index) {
  while (index >= cards().length && sheet.querySelector(":scope > .more")) sheet.lastChild.click();
  cards()[Math.max(0, index)]?.focus();
}

function nextPending() {
  const from = cards().indexOf(focused());
  for (let step = 0; step <= data.questions.length; step++) {
    const index = (current + step) % data.questions.length;
    const question = data.questions[index];
    const at = question.groups.findIndex((group, k) => (step || k > from) && pendingIn(question, group));
    if (at < 0) continue;
    if (index !== current) showQuestion(index);
    return focusGroup(at);
  }
}

function fill(values) {
  const form = focused()?.querySelector(".decide");
  for (const [name, value] of Object.entries(values)) if (form) form.querySelector(`.${name}`).value = value;
  form?.dispatchEvent(new Event("input"));
}

function turn(step) {
  showQuestion((current + step + tabs.length) % tabs.length);
  focusGroup(0);
}

const SHORTCUTS = {
  j: () => focusGroup(cards().indexOf(focused()) + 1),
  k: () => focusGroup(cards().indexOf(focused()) - 1),
  n: nextPending,
  f: () => fill({ points: data.questions[current]?.points }),
  z: () => fill({ points: 0 }),
  u: () => fill({ points: "", comment: "" }),
  p: () => focused()?.querySelector(".points").select(),
  c: () => focused()?.querySelector(".comment").focus(),
  o: () => focused()?.querySelector("summary").click(),
  "[": () => turn(-1),
  "]": () => turn(1),
  s: save,
};

document.addEventListener("keydown", (event) => {
  if (event.target.matches("input")) {
    if (event.key === "Enter" || event.key === "Escape") focused().focus();
  } else if (Object.hasOwn(SHORTCUTS, event.key) && !event.ctrlKey && !event.metaKey && !event.altKey) {
    event.preventDefault();
    SHORTCUTS[event.key]();
  }
});
addEventListener("beforeunload", (event) => unsaved && !remembered && event.preventDefault());
document.getElementById("save").addEventListener("click", save);
document.getElementById("questions").append(...tabs);
restore();
showQuestion(Math.max(0, data.questions.findIndex((question) => pendingGroups(question).length)));
