// Small comforts for every page. Each page works without them.
"use strict";

for (const button of document.querySelectorAll("[data-print]")) {
  button.hidden = false;
  button.addEventListener("click", () => window.print());
}

// Browsers offer the clipboard only over HTTPS and on loopback.
for (const button of navigator.clipboard ? document.querySelectorAll("[data-copy]") : []) {
  button.hidden = false;
  button.addEventListener("click", async () => {
    const source = document.getElementById(button.dataset.copy);
    await navigator.clipboard.writeText(source.value ?? source.textContent);
    button.textContent = "Copied";
  });
}

// Text in such a form outlives the saving of another form on its page, in this tab.
for (const field of document.querySelectorAll("[data-draft] textarea")) {
  field.value ||= sessionStorage.getItem(field.form.action) ?? "";
  field.addEventListener("input", () => sessionStorage.setItem(field.form.action, field.value));
}

// A second press, while the first is still being worked on, would do the work twice.
for (const form of document.querySelectorAll("[data-once]")) {
  let sent = false;
  form.addEventListener("submit", (event) => (sent ? event.preventDefault() : (sent = true)));
  window.addEventListener("pageshow", () => (sent = false));
  window.navigation?.addEventListener("navigateerror", () => (sent = false));
}

// Figures that have stopped updating must not pass for live ones.
document.addEventListener("htmx:afterRequest", (event) => {
  const offline = document.getElementById("offline");
  if (offline) offline.hidden = Boolean(event.detail.successful);
});
