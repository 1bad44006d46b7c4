/** Pools, completion dispatch, listeners and the plugin registry. */
module io.proverb.core {
  requires transitive io.proverb;
  requires java.management;
  requires jdk.management;
  requires org.slf4j;
  requires static jdk.jfr;

  exports io.proverb.core;
  exports io.proverb.core.context to
      io.proverb.testkit;
  exports io.proverb.core.instance to
      io.proverb.testkit;
  exports io.proverb.core.shard to
      io.proverb.testkit;
  exports io.proverb.core.tcp to
      io.proverb.testkit;

  uses io.proverb.plugin.Protocol;
  uses io.proverb.plugin.TcpMarker;
  uses io.proverb.verbs.VerbsProvider;

  provides io.proverb.plugin.ProverbFactory with
      io.proverb.core.instance.ServiceLoaderFactory;
}
