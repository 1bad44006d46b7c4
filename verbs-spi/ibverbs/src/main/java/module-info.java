/** RDMA adapters, through libibverbs and librdmacm. */
module io.proverb.ibverbs {
  requires io.proverb.linux;
  requires io.proverb.verbs;
  requires org.slf4j;
  requires static org.osgi.service.component.annotations;

  provides io.proverb.verbs.VerbsProvider with
      io.proverb.ibverbs.IbverbsProvider;
}
