/** The one binding for native calls. It serves Proverb's own modules, and is no API. */
module io.proverb.linux {
  requires transitive io.proverb.verbs;
  requires jdk.net;

  exports io.proverb.linux to
      io.proverb.shm,
      io.proverb.ibverbs,
      io.proverb.disni,
      io.proverb.smcr.option;
}
