// Shows steps that Python has already drawn (ui/replay/nodes.py has their format). Nothing is learned or worked out here.
"use strict";

const SVG = "http://www.w3.org/2000/svg";
const HTML = "http://www.w3.org/1999/xhtml";
const SWIPE_PIXELS = 30;
const byId = (id) => document.getElementById(id);

async function unpack(text) {
  const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

/** Makes the document show a node, and touches only what differs from the last one. */
class Painter {
  constructor(nodes) {
    this.nodes = nodes;
    this.shown = new WeakMap(); // a part of the document → its node's number
  }

  paint(parent, old, number) {
    const before = this.shown.get(old);
    if (before === number) return;
    const node = this.nodes[number];
    const part = typeof node === "string" ? document.createTextNode(node) : this.element(parent, old, before, node);
    this.shown.set(part, number);
    if (!old) parent.append(part);
    else if (old !== part) old.replaceWith(part);
  }

  element(parent, old, before, [tag, attributes, ...children]) {
    const was = this.nodes[before];
    let element = old;
    if (!Array.isArray(was) || was[0] !== tag || was[1] !== attributes) {
      element = document.createElementNS(tag === "svg" || parent.namespaceURI === SVG ? SVG : HTML, tag);
      const words = this.nodes[attributes];
      for (let i = 0; i < words.length; i += 2) element.setAttribute(words[i], words[i + 1]);
    }
    const present = [...element.childNodes];
    children.forEach((child, index) => this.paint(element, present[index], child));
    present.slice(children.length).forEach((extra) => extra.remove());
    return element;
  }
}

/** The step on show, and the clock that moves it on. */
class Player {
  constructor({ first, steps, episodes, nodes }) {
    Object.assign(this, { first, steps, episodes, last: first + steps.length - 1, step: first, timer: null });
    this.painter = new Painter(nodes);
    Object.assign(byId("slider"), { min: this.first, max: this.last });
  }

  show(step) {
    this.step = Math.max(this.first, Math.min(this.last, step));
    this.painter.paint(document.body, document.querySelector("main"), this.steps[this.step - this.first]);
    byId("slider").value = this.step;
    byId("step").textContent = `step ${this.step.toLocaleString("en")}`;
    // The words keep the most room that they have needed, so that the tables under them stay still.
    const stories = [...document.querySelectorAll(".story")].map((story) => [story, story.offsetHeight]);
    for (const [story, height] of stories) story.style.minHeight = `${height}px`;
  }

  goTo(step) {
    this.pause();
    this.show(step);
  }

  /** To the last step of an episode, where its reward is seen to arrive. */
  skipEpisode(way) {
    const endsOne = (step) => this.episodes[step - this.first] !== this.episodes[step - this.first + 1];
    let step = this.step + way;
    while (this.first < step && step < this.last && !endsOne(step)) step += way;
    this.goTo(step);
  }

  playOrPause() {
    if (this.timer) return this.pause();
    byId("play").textContent = "Pause";
    this.tick(this.step === this.last ? this.first : this.step + 1);
  }

  tick(step) {
    this.timer = setTimeout(() => this.tick(this.step + 1), 1000 / byId("speed").value);
    this.show(step);
    if (this.step === this.last) this.pause();
  }

  pause() {
    clearTimeout(this.timer);
    this.timer = null;
    byId("play").textContent = "Play";
  }
}

function listenToKeys(player) {
  document.addEventListener("keydown", (event) => {
    const move = (way) => (event.shiftKey ? player.skipEpisode(way) : player.goTo(player.step + way));
    const action = {
      " ": () => player.playOrPause(),
      ArrowLeft: () => move(-1),
      ArrowRight: () => move(1),
      Home: () => player.goTo(player.first),
      End: () => player.goTo(player.last),
    }[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  });
  // Firefox presses the button that has the focus when Space comes up.
  document.addEventListener("keyup", (event) => event.key === " " && event.preventDefault());
}

function listenToPointer(player) {
  byId("back").onclick = () => player.goTo(player.step - 1);
  byId("forward").onclick = () => player.goTo(player.step + 1);
  byId("play").onclick = () => player.playOrPause();
  byId("slider").oninput = (event) => player.goTo(Number(event.target.value));
  let grip = null;
  document.addEventListener("pointerdown", (event) => {
    grip = event.isPrimary && event.target.closest(".picture") ? event.clientX : null;
  });
  document.addEventListener("pointerup", (event) => {
    const across = event.clientX - (grip ?? event.clientX);
    if (Math.abs(across) > SWIPE_PIXELS) player.goTo(player.step - Math.sign(across));
  });
}

function fitToItsPlace(player) {
  let width = innerWidth;
  addEventListener("resize", () => {
    if (width === innerWidth) return; // a phone's height changes whenever it scrolls
    width = innerWidth;
    for (const story of document.querySelectorAll(".story")) story.style.minHeight = "";
    player.show(player.step);
  });
  const cell = window.frameElement;
  if (cell?.classList.contains("tracemaze-replay")) {
    document.body.classList.add("in-cell");
    new ResizeObserver(() => (cell.style.height = `${document.body.offsetHeight + 2}px`)).observe(document.body);
  }
}

unpack(byId("data").textContent).then((data) => {
  const player = new Player(data);
  const linked = () => Number.parseInt(location.hash.slice(1)) || player.first;
  addEventListener("hashchange", () => player.goTo(linked()));
  listenToKeys(player);
  listenToPointer(player);
  fitToItsPlace(player);
  player.show(linked());
});
