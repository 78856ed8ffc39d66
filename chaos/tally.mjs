/** What a run counted, and the cases of each thing that went wrong. */
export class Tally {
  figures = {};
  problems = {};

  count(name, by = 1) {
    this.figures[name] = (this.figures[name] ?? 0) + by;
  }

  most(name, value) {
    this.figures[name] = Math.max(this.figures[name] ?? 0, value);
  }

  problem(name, example) {
    this.problems[name] ??= [];
    this.problems[name].push(example);
  }
}
