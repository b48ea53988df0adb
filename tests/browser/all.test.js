// One process, so that all the tests share one browser.
import "./flame.cases.js";
import "./chart.cases.js";
import "./page.cases.js";
import "./keyboard.cases.js";
import "./viewers.cases.js";
