// @ts-check
// A run of one question.
import { byId } from "./common.js";
import { follow, patch } from "./live.js";

const shown = byId("question");
follow(`${location.pathname}progress`, shown.dataset.version, (fresh) => {
  patch(shown, fresh.getElementById("question") ?? shown);
  return shown.dataset.version;
});
