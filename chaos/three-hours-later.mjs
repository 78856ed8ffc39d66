// Preloaded into the last server, so that its own sweeps find the waiting time of loose files over.
const { now } = Date;
Date.now = () => now() + 3 * 3_600_000;
