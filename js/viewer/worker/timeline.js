// The moments of a world that can be shown: each commit that its history keeps, and before those its tags.

/** @typedef {import("../../dist/index.js").Committed} Committed */

export class Timeline {
  /** @param {Committed} present */
  constructor(present) {
    this.present = present;
    this.oldest = present.oldestCommit;
    this.tagged = [...new Set(present.tags.values())];
    this.earlier = this.tagged.filter((commit) => commit < this.oldest);
  }

  /** The index of the present, which is the last. */
  get end() {
    return this.#indexOf(this.present.commit);
  }

  /** The indices of the commits that have a tag. */
  get marks() {
    return this.tagged.map((commit) => this.#indexOf(commit));
  }

  /** Of lazy commits that were saved together only the last can be read, so the others give the one before. */
  commitAt(index) {
    if (index < this.earlier.length) return this.earlier[index];
    const until = this.oldest + index - this.earlier.length;
    return this.present.log(undefined, { until, limit: 1 })[0]?.commit ?? this.oldest;
  }

  /** Returns lines that tell of a commit. */
  describe(commit) {
    const tags = [...this.present.tags].filter(([, tagged]) => tagged === commit);
    const name = commit === this.present.commit ? "Now" : `Commit ${commit}`;
    const heading = [name, ...tags.map(([tag]) => `“${tag}”`)].join(", ");
    try {
      const since = Math.max(0, commit - 1);
      return [heading, ...this.present.log(undefined, { since, until: commit }).map(entryText)];
    } catch (error) {
      // Damage to the history must not hide the present.
      return [heading, error.message];
    }
  }

  #indexOf(commit) {
    if (commit < this.oldest) return this.earlier.indexOf(commit);
    return this.earlier.length + commit - this.oldest;
  }
}

/** @param {import("../../dist/index.js").Entry} entry */
export function entryText({ time, author, note }) {
  const when = time.toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
  return `${when}${author ? `, by ${author}` : ""}${note ? `: ${note}` : ""}`;
}
