// The state of the page: one function, the open panes, one pass and one selection.

import { readAddress, writeAddress } from "./address.js";
import { restoreControls } from "./controls.js";
import { BLANK, hasCodeFrom } from "./data.js";
import { byId, make } from "./dom.js";
import { modesOf } from "./modes.js";
import { Passes } from "./passes.js";
import { pickFunction } from "./picker.js";
import { NOTHING, onBlock, onLine } from "./selection.js";
import { Shelf } from "./shelf.js";
import { Sheet } from "./sheet.js";
import { isCalledIn } from "./tokens.js";
/** @import { Outline, Report, Unit } from "./data.js" */
/** @import { Listener, Pane } from "./pane.js" */
/** @import { Focus } from "./selection.js" */

/** @typedef {Pane & { frame(report: Report, outline: Outline, follows: boolean): void }} Source */

export class Explorer {
  /** @type {Report | null} */
  report = null;
  /** @type {Unit | null} */
  unit = null;
  focus = NOTHING;
  /**
   * The function that was last asked for, which may be still on its way.
   * @type {Outline | undefined}
   */
  #wanted;

  /**
   * @param {(listener: Listener) => Source} makeSource
   * @param {(() => void) | null} [ask] Fetches what the address asks for, if there is a compiler to ask.
   */
  constructor(makeSource, ask = null) {
    this.ask = ask;
    /** @type {Listener} */
    const listener = {
      select: (focus, from) => this.select(focus, from),
      follow: (names, from) => this.#follow(names, from),
      visit: (name) => this.visit(this.report?.byName.get(name)),
      changeMode: () => this.#remember(),
      close: (pane) => this.toggle(pane),
    };
    this.listener = listener;
    this.passes = new Passes(listener, () => this.#relight(null));
    this.source = makeSource(listener);
    this.shelf = new Shelf(this.source, listener, (pane) => this.toggle(pane));
  }

  /**
   * Shows `report`, which may be a new version of the one before.
   * @param {Report} report
   * @returns {Promise<void>}
   */
  async load(report) {
    const { title, run } = report.index;
    document.title = `${title} · Altitude`;
    byId("title").textContent = title;
    Object.assign(byId("run"), { textContent: run?.summary ?? "", title: run?.summary ?? "" });
    this.report = report;
    this.shelf.offer(report.index);
    await this.restore(true);
  }

  /**
   * Does as the address says. What that leaves open is the usual panes of the busiest function, or of
   * the first in the main file.
   * @param {boolean} [staysPut] Whether the panes are to keep their places, if the function is the same.
   * @returns {Promise<void>}
   */
  async restore(staysPut = false) {
    restoreControls();
    if (!this.report) return;
    const [{ index, outlines, sources, byName }, asked] = [this.report, readAddress()];
    const usual = ["source", ...index.views.filter((view) => view.isOpen).map((view) => view.name)];
    this.shelf.openOnly(asked.get("panes")?.split(" ") ?? usual);
    const modes = new Map(
      asked
        .get("modes")
        ?.split(",")
        .map((it) => [it.split(":")[0], it.split(":")[1]]),
    );
    for (const pane of this.#allPanes()) pane.preferred = modes.get(pane.name) ?? pane.usual;
    const step = Number(asked.get("step") ?? NaN);
    this.passes.step = index.steps[step] ? step : null;

    const file = sources.files.find((it) => it.name === (asked.get("file") ?? index.title));
    const line = file?.lines[Number(asked.get("line")) - 1];
    const shown = outlines.filter(({ position }) => position !== null);
    const busiest = shown.reduce((most, { heat }) => Math.max(most, heat), 0);
    const named = byName.get(asked.get("function") ?? "");
    const outline =
      (named && this.#canShow(named) ? named : undefined) ??
      shown.find(({ heat, first }) => (busiest ? heat === busiest : first?.file === file)) ??
      shown.at(0);
    if (!outline) return this.#showNothing();
    const isSame = staysPut && outline.name === this.unit?.outline.name;
    const from = staysPut && this.unit ? this.source : null;
    await this.#turnTo(
      outline,
      (unit) => blockIn(unit, asked.get("block")) ?? (line ? onLine(line) : NOTHING),
      from,
      isSame,
    );
    if (!asked.has("panes")) {
      this.shelf.keepToOneRow();
      this.#remember();
    }
  }

  /** @returns {void} */
  #showNothing() {
    [this.unit, this.#wanted] = [null, undefined];
    this.shelf.openOnly(this.ask ? ["source"] : []);
    byId("dock").hidden = true;
    for (const id of ["function", "step-list"]) byId(id).replaceChildren();
    byId("story").replaceChildren(make("p", "notice", "The program defines no function."));
  }

  /**
   * @param {Outline} outline
   * @returns {boolean}
   */
  #canShow(outline) {
    return outline.position !== null || this.ask !== null;
  }

  /** @returns {Pane[]} */
  #allPanes() {
    return [...this.shelf.panes(), this.passes.code, this.passes.flow];
  }

  /** @returns {Pane[]} */
  openPanes() {
    return this.shelf.open().concat(this.passes.openPanes());
  }

  /**
   * @param {Pane} pane
   * @returns {void}
   */
  toggle(pane) {
    const opens = !pane.element.isConnected;
    this.shelf.place(pane, opens);
    if (opens) {
      this.#fill(pane, true, false);
      pane.element.scrollIntoView({ block: "nearest" });
    }
    this.#relight(null);
  }

  /**
   * Has `pane` show the function.
   * @param {Pane} pane
   * @param {boolean} follows Whether the source scrolls to it.
   * @param {boolean} staysPut
   * @returns {void}
   */
  #fill(pane, follows, staysPut) {
    const { report, unit } = this;
    if (!report || !unit) return;
    if (pane === this.source) {
      this.source.frame(report, unit.outline, follows);
    } else if (pane.name === "output") {
      const sheet = new Sheet(BLANK);
      sheet.element.append(make("pre", "output", report.index.run?.output ?? ""));
      pane.show([["text", () => sheet]]);
    } else {
      const hasSteps = report.index.views.some((view) => view.name === pane.name && view.hasSteps);
      pane.show(
        modesOf(unit, pane.name, hasSteps && this.ask !== null, this.listener.visit),
        staysPut,
      );
    }
  }

  /**
   * Goes to a function, so that Back leads here again.
   * @param {Outline | undefined} outline
   * @returns {void}
   */
  visit(outline) {
    if (!outline || !this.#canShow(outline)) return;
    if (outline !== this.#wanted) writeAddress({}, true);
    this.#turnTo(outline, () => NOTHING, null, false);
  }

  /**
   * @param {Outline} outline
   * @param {(unit: Unit | null) => Focus} focusIn
   * @param {Pane | null} from The pane that must not scroll.
   * @param {boolean} staysPut
   * @returns {Promise<void>}
   */
  async #turnTo(outline, focusIn, from, staysPut) {
    const { report } = this;
    this.#wanted = outline;
    const unit = (await report?.unpack(outline)) ?? null;
    if (!report || this.#wanted !== outline) return;
    this.focus = focusIn(unit);
    if (!unit) return this.#remember();
    this.unit = unit;
    for (const pane of this.shelf.open()) this.#fill(pane, pane !== from, staysPut);
    this.passes.list(report, unit);
    this.#relight(from);
    byId("function").textContent = outline.name;
  }

  /**
   * Goes to the first of `names`, all in one row of `pane`, that is a function which is called there.
   * @param {Element[]} names
   * @param {Pane} pane
   * @returns {void}
   */
  #follow(names, { sheet }) {
    const row = names.length > 0 && sheet?.rowAt(names[0]);
    if (!sheet || !row) return;
    // In the source, a variable that points to a function is called in the same way.
    const callees =
      sheet.dialect === "source" && row.span
        ? this.report?.owner(row.span.line)?.callees
        : undefined;
    const words = names
      .map((name) => name.textContent ?? "")
      .filter((word) => isCalledIn(row.text, word, sheet.dialect));
    const called = words
      .map((word) => word.replace(/^[$@]/, ""))
      .filter((name) => callees?.includes(name) ?? true);
    this.visit(called.map((name) => this.report?.byName.get(name)).find(Boolean));
  }

  /** @returns {Outline[]} */
  #reachable() {
    return this.report?.outlines.filter((outline) => this.#canShow(outline)) ?? [];
  }

  /**
   * Turns to the next function of the source, or the previous.
   * @param {number} direction
   * @returns {void}
   */
  advance(direction) {
    const outlines = this.#reachable();
    if (this.#wanted) this.visit(outlines[outlines.indexOf(this.#wanted) + direction]);
  }

  /** @returns {void} */
  pick() {
    pickFunction(this.#reachable(), this.#wanted, (outline) => this.visit(outline));
  }

  /**
   * A source line that this function has no code from leads to the function that it lies in.
   * @param {Focus} focus
   * @param {Pane | null} from
   * @returns {void}
   */
  select(focus, from) {
    const [line] = focus.lines;
    const owner = from === this.source && line ? this.report?.owner(line) : undefined;
    const isHere =
      line && this.unit?.outline === this.#wanted && this.unit && hasCodeFrom(this.unit, line);
    if (owner && owner !== this.#wanted && this.#canShow(owner) && !isHere) {
      this.#turnTo(owner, () => focus, from, false);
    } else {
      this.focus = focus;
      this.#relight(from);
    }
  }

  /**
   * @param {Pane | null} from
   * @returns {void}
   */
  #relight(from) {
    const { code, flow } = this.passes;
    for (const pane of this.openPanes()) {
      // When a pass is chosen, its panes go to what it changed.
      const stays = pane === from || (from === null && (pane === code || pane === flow));
      pane.light(this.focus, !stays);
    }
    this.passes.tell(this.focus);
    this.#remember();
  }

  /** @returns {void} */
  #remember() {
    const {
      lines: [line],
      block,
    } = this.focus;
    const unusual = this.#allPanes().filter((pane) => pane.preferred !== pane.usual);
    writeAddress({
      function: this.#wanted?.name ?? null,
      panes: this.shelf.wanted().join(" "),
      modes: unusual.map((pane) => `${pane.name}:${pane.preferred}`).join(",") || null,
      step: this.passes.step?.toString() ?? null,
      line: line?.number.toString() ?? null,
      file: line && line.file.name !== this.report?.index.title ? line.file.name : null,
      block: block && `${block.stage}:${block.number}`,
    });
    this.ask?.();
  }
}

/**
 * The block that the address calls `name`, if `unit` has it.
 * @param {Unit | null} unit
 * @param {string | null} name
 * @returns {Focus | null}
 */
function blockIn(unit, name) {
  const [stage, number] = name?.split(":") ?? [];
  const listings = unit ? [...unit.views.values(), ...unit.history.map((it) => it.listing)] : [];
  const listing = listings.find((it) => it.stage === stage && it.flow);
  const row = listing?.rows.find((it) => it.block === Number(number));
  return listing && row ? onBlock(listing, Number(number), row) : null;
}
