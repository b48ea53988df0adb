// The trees that a flame graph draws: callers first, or inverted. Neither is walked by recursion.
/* exported FlameTree */

/**
 * @typedef {object} FlameNode
 * @property {number} frame -1 for the root
 * @property {number} depth
 * @property {number} total
 * @property {number} self
 * @property {FlameNode | null} parent
 * @property {FlameNode[] | null} children null while those of an inverted node have not been needed
 * @property {{at: FlameNode, weight: number}[]} [sources] of an inverted node: the stacks that lead through it
 */

class FlameTree {
  /** @param {number[]} numbers frame, depth and own weight of each node, parents first */
  constructor(numbers) {
    /** @type {FlameNode} */
    this.root = { frame: -1, depth: 0, total: 0, self: 0, parent: null, children: [] };
    /** @type {FlameNode[]} */
    this.nodes = [];
    this.depth = 0;
    const path = [this.root];
    for (let i = 0; i < numbers.length; i += 3) {
      const depth = numbers[i + 1] + 1;
      const parent = path[depth - 1];
      path[depth] = { frame: numbers[i], depth, total: numbers[i + 2], self: numbers[i + 2], parent, children: [] };
      parent.children?.push(path[depth]);
      this.nodes.push(path[depth]);
      this.depth = Math.max(this.depth, depth);
    }
    for (let i = this.nodes.length - 1; i >= 0; i--) {
      const { parent, total } = this.nodes[i];
      if (parent) parent.total += total;
    }
    const sources = this.nodes.filter((node) => node.self > 0).map((at) => ({ at, weight: at.self }));
    /** @type {FlameNode} */
    this.invertedRoot = { ...this.root, children: null, sources };
  }

  /**
   * The same stacks with only the frames that `keeps` accepts. The others' weight goes to the nearest kept
   * frame that called them, or, if there is none, to `fallback`.
   * @param {(frame: number) => boolean} keeps
   * @param {number} fallback a frame
   */
  only(keeps, fallback) {
    /** @typedef {{frame: number, depth: number, self: number, total: number, children: Map<number, Kept>}} Kept */
    /** @type {Kept} */
    const root = { frame: -1, depth: -1, self: 0, total: 0, children: new Map() };
    const childOf = (/** @type {Kept} */ parent, /** @type {number} */ frame) => {
      const child = parent.children.get(frame) ?? { frame, depth: parent.depth + 1, self: 0, total: 0, children: new Map() };
      parent.children.set(frame, child);
      return child;
    };
    const path = [root];
    for (const { frame, depth, self, total } of this.nodes) {
      const isKept = keeps(frame);
      path[depth] = isKept ? childOf(path[depth - 1], frame) : path[depth - 1];
      if (isKept) path[depth].total += total;
      if (path[depth] !== root) path[depth].self += self;
      else if (self > 0) childOf(root, fallback).total = childOf(root, fallback).self += self;
    }

    const numbers = [];
    const waiting = [root];
    for (let node = waiting.pop(); node; node = waiting.pop()) {
      if (node !== root) numbers.push(node.frame, node.depth, node.self);
      for (const child of [...node.children.values()].sort((a, b) => a.total - b.total)) waiting.push(child);
    }
    return new FlameTree(numbers);
  }

  /**
   * Heaviest first. The inverted tree can be far larger than the other, so only what is drawn is built.
   * @param {FlameNode} node
   */
  childrenOf(node) {
    if (node.children) return node.children;
    /** @type {Map<number, FlameNode>} */
    const byFrame = new Map();
    for (const { at, weight } of node.sources ?? []) {
      if (!at.parent) continue;
      let child = byFrame.get(at.frame);
      if (!child) {
        child = { frame: at.frame, depth: node.depth + 1, total: 0, self: 0, parent: node, children: null, sources: [] };
        byFrame.set(at.frame, child);
      }
      child.total += weight;
      child.sources?.push({ at: at.parent, weight });
    }
    node.sources = undefined;
    return (node.children = [...byFrame.values()].sort((a, b) => b.total - a.total));
  }

  /**
   * The heaviest node of any of these frames.
   * @param {FlameNode} root
   * @param {boolean[]} matches by frame
   */
  heaviestMatch(root, matches) {
    /** @type {FlameNode | undefined} */
    let best;
    const waiting = [root];
    for (let node = waiting.pop(); node; node = waiting.pop()) {
      if (node.total <= (best?.total ?? 0)) continue;
      if (matches[node.frame]) best = node;
      else for (const child of [...this.childrenOf(node)].reverse()) waiting.push(child);
    }
    return best;
  }

  /**
   * The heaviest node that these frames lead to, with any that `mayPass` accepts between them; else the root.
   * @param {FlameNode} root
   * @param {number[]} frames
   * @param {(frame: number) => boolean} mayPass
   */
  follow(root, frames, mayPass) {
    /** @type {FlameNode | undefined} */
    let best;
    const waiting = [{ node: root, found: 0 }];
    for (let step = waiting.pop(); step; step = waiting.pop()) {
      const { node, found } = step;
      if (node.total <= (best?.total ?? 0)) continue;
      if (found === frames.length) {
        best = node;
        continue;
      }
      for (const child of this.childrenOf(node)) {
        if (child.frame === frames[found]) waiting.push({ node: child, found: found + 1 });
        else if (mayPass(child.frame)) waiting.push({ node: child, found });
      }
    }
    return best ?? root;
  }

  /**
   * The weight of the stacks that hold any of these frames.
   * @param {boolean[]} matches by frame
   */
  weightOf(matches) {
    let weight = 0;
    let countedDepth = Infinity;
    for (const node of this.nodes) {
      if (node.depth > countedDepth) continue;
      countedDepth = matches[node.frame] ? node.depth : Infinity;
      if (matches[node.frame]) weight += node.total;
    }
    return weight;
  }
}
