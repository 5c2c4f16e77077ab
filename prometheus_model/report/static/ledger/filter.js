// Search and filter the ledger. Without this script, every row shows and the form stays hidden.
(function () {
  const form = document.querySelector(".pm-filter");
  const rows = [...document.querySelectorAll(".pm-ledger tbody[id]")];

  function apply() {
    const words = form.elements.words.value.toLowerCase().split(/\s+/);
    for (const row of rows) {
      const text = row.textContent.toLowerCase();
      const chosen = ["subject", "verdict", "test"].every((name) => ["", row.dataset[name]].includes(form.elements[name].value));
      row.hidden = !(chosen && words.every((word) => text.includes(word)));
    }
    for (const row of rows) row.closest("section").hidden = !row.parentElement.querySelector("tbody:not([hidden])");
    form.querySelector("output").textContent = `${rows.filter((row) => !row.hidden).length} of ${rows.length} figures`;
  }

  form.addEventListener("input", apply);
  form.addEventListener("submit", (event) => event.preventDefault());
  // A link may lead to a row that the filter hides.
  addEventListener("hashchange", () => {
    const target = document.getElementById(location.hash.slice(1));
    if (!target?.closest("[hidden]")) return;
    form.reset();
    apply();
    target.scrollIntoView();
  });
  form.hidden = false;
  apply();
})();
