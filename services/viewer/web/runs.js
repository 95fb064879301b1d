// @ts-check
// The list of runs.
import { byId } from "./common.js";
import { follow, patch } from "./live.js";

const form = byId("runs");
const ticked = () => form.querySelectorAll("input:checked").length;

function showPicked() {
  if (!byId("compare")) return;
  const hints = ["Tick two experiments to compare them.", "Tick one more.", "The older run is the baseline."];
  byId("picked").textContent = hints[ticked()] ?? "Only two runs can be compared.";
  byId("compare").ariaDisabled = String(ticked() !== 2);
}

form.onchange = showPicked;
form.onsubmit = () => ticked() === 2;
window.onpageshow = showPicked;
showPicked();
follow("progress", form.dataset.version, (fresh) => {
  patch(form, fresh.getElementById("runs") ?? form);
  showPicked();
  return form.dataset.version;
});
