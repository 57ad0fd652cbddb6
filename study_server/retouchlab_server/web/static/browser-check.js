// Plain enough for any browser to run. Those that pass also have everything else that the page uses.
if (!window.HTMLDialogElement || !Array.prototype.at) {
  document.getElementById("waiting").hidden = true;
  document.getElementById("old-browser").hidden = false;
}
