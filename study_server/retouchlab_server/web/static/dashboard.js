// The link carries the secret after its #, which no server or proxy ever sees or logs.
function takeSecret() {
  const secret = location.hash.slice(1);
  if (!secret) return;
  history.replaceState(null, "", location.pathname + location.search);
  const login = document.getElementById("login");
  if (!login) return;
  login.secret.value = secret;
  login.submit();
}

takeSecret();
// A link pasted over the login page differs only after its #, so the browser loads nothing.
window.addEventListener("hashchange", takeSecret);

// Refresh the overview, but not under someone who has scrolled down or is using the keyboard.
const REFRESH_MS = 30_000;
if (document.querySelector("[data-live]:not(:has(+ .note))")) {
  const isIdle = () => !document.hidden && !window.scrollY && document.activeElement === document.body;
  setInterval(() => isIdle() && location.replace("./"), REFRESH_MS);
}
