/** Ends a run with one plain line, and in CI fails it if any test was skipped. */
export default class ClosingLineReporter {
  onInit({ config }) {
    this.quick = config.provide.quick;
  }

  onTestRunEnd(modules) {
    const tests = modules
      .flatMap((module) => [...module.children.allTests()])
      // Every tag marks a test that the quick run leaves out.
      .filter((test) => !this.quick || test.tags.length === 0);
    const [passed, failed, skipped] = ['passed', 'failed', 'skipped'].map((state) =>
      tests.filter((test) => test.result().state === state),
    );
    if (process.env.CI && skipped.length > 0) {
      console.error(`CI skips nothing, but these did not run:\n${skipped.map((test) => test.fullName).join('\n')}`);
      process.exitCode = 1;
    }
    if (this.quick)
      console.log('`npm test -- --all` adds the tagged tests, PostgreSQL throughout, and the install check.');
    console.log(`${passed.length} passed, ${failed.length} failed, ${skipped.length} skipped`);
  }
}
