/** Proverb's metrics as Micrometer meters. */
module io.proverb.micrometer {
  requires transitive io.proverb;
  requires transitive micrometer.core;
  requires static org.jspecify;

  exports io.proverb.micrometer;
}
