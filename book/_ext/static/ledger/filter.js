// Search and filter the ledger. The address holds the filters, and the form and the rows follow it.
// Without this script, every row shows and the form stays hidden.
const form = document.querySelector(".pm-filter");
const search = form.elements.words;
const menus = [...form.querySelectorAll("select")];
const fields = [search, ...menus];
const rows = [...document.querySelectorAll(".pm-ledger tbody[id]")];
let isTyping = false; // a run of keystrokes is one step for Back

// What a row says, without the words that all rows share or a plot's ticks.
function textOf(node) {
  if (node.nodeType === Node.TEXT_NODE) return node.data;
  return node.matches("summary, .pm-plot") ? "" : [...node.childNodes].map(textOf).join(" ");
}

function showRows(notices = []) {
  const matches = matcher(search.value);
  for (const row of rows) {
    const isChosen = menus.every((menu) => ["", ...row.dataset[menu.name].split(" ")].includes(menu.value));
    row.hidden = !(isChosen && (!search.value || matches(textOf(row))));
  }
  for (const table of new Set(rows.map((row) => row.parentElement))) {
    table.closest("section").hidden = !table.querySelector("tbody:not([hidden])");
  }
  const count = `${rows.filter((row) => !row.hidden).length} of ${rows.length} figures`;
  form.querySelector("output").textContent = [count, ...notices].join(". ");
}

function addressOfForm(hash = "") {
  const address = new URL(location);
  address.search = new URLSearchParams(fields.filter((field) => field.value).map((field) => [field.name, field.value]));
  address.hash = hash;
  return address.href;
}

// Sets the form, and gives a notice for each value in the address that it could not take.
function fillForm() {
  const asked = new URLSearchParams(location.search);
  search.value = asked.getAll(search.name).join(" ");
  return menus.flatMap((menu) => {
    const [wanted = "", ...others] = asked.getAll(menu.name);
    const option = [...menu.options].find(({ value }) => value === wanted.trim().toLowerCase());
    menu.value = option?.value ?? "";
    const notices = others.map((other) => `Only one ${menu.name} can be chosen, so “${other}” is not used`);
    return option || !wanted ? notices : [`There is no ${menu.name} “${wanted}”, so that filter is not used`, ...notices];
  });
}

function clearForm() {
  for (const field of fields) field.value = "";
}

function followAddress() {
  isTyping = false;
  const notices = fillForm();
  showRows(notices);
  const target = document.getElementById(location.hash.slice(1));
  if (rows.includes(target)) target.querySelector("details").open = true;
  if (!target && location.search) form.scrollIntoView();
  if (!target?.closest("[hidden]")) return;
  clearForm();
  showRows([...notices, "The filters were cleared, since they hid what the link leads to"]);
  history.replaceState(null, "", addressOfForm(location.hash));
  target.scrollIntoView();
}

function followForm(isKeystroke) {
  showRows();
  const address = addressOfForm();
  if (address === location.href) return;
  history[isKeystroke && isTyping ? "replaceState" : "pushState"](null, "", address);
  isTyping = isKeystroke;
}

// A count in the picture's key sets the filter, without loading the page again.
for (const link of document.querySelectorAll('.pm-map a[href^="?"]')) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    history.pushState(null, "", link.href);
    followAddress();
  });
}
form.addEventListener("input", (event) => followForm(event.target === search));
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("reset", (event) => {
  event.preventDefault(); // the browser would clear the form only after this handler
  clearForm();
  followForm(false);
});
addEventListener("popstate", followAddress); // which a link within the page sends too
addEventListener("pageshow", (event) => event.persisted && followAddress());
form.hidden = false;
followAddress();
