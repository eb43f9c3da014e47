import { render } from "preact";
import { App } from "./app.js";
import { keepFocusWithin } from "./navigation/keep-focus.js";

const root = document.getElementById("app") as HTMLElement;
keepFocusWithin(root);
render(<App />, root);
