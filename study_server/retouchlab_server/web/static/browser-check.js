// Plain enough for any browser to run. It asks for the last thing that each kind of browser gained, of all that the
// scripts and styles use: dvh in Chrome 108, :has() in Firefox 121, and AbortSignal.timeout in Safari 16.
var hasStyles = window.CSS && CSS.supports("height: 100dvh") && CSS.supports("selector(:has(p))");
if (!(hasStyles && window.AbortSignal && AbortSignal.timeout)) {
  document.getElementById("waiting").hidden = true;
  document.getElementById("old-browser").hidden = false;
}
