// The theme leaves a phone's drawer open over the text when a link in it stays on the page.
addEventListener("click", ({ target }) => target.closest?.("dialog[id$='sidebar-modal'] a[href]")?.closest("dialog").close());
