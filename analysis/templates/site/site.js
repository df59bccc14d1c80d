// Every page works without this. It keeps forms true after Back, and takes what is typed to the other language.
addEventListener("pageshow", (event) => {
  if (event.persisted) for (const form of document.forms) form.reset();
});
for (const type of ["pointerdown", "focusin", "click"]) {
  addEventListener(type, (event) => {
    const link = event.target.closest?.(".site-bar a[hreflang]");
    if (!link) return;
    const address = new URL(link.href);
    const sql = document.getElementById("sql");
    address.hash = location.hash;
    if (sql && sql.value !== sql.defaultValue) address.searchParams.set("draft", sql.value);
    link.href = address;
  }, true);
}
