/** RDMA adapters, through DiSNI. */
module io.proverb.disni {
  requires disni;
  requires io.proverb.linux;
  requires io.proverb.verbs;
  requires org.slf4j;
  requires static org.osgi.service.component.annotations;

  provides io.proverb.verbs.VerbsProvider with
      io.proverb.disni.DisniProvider;
}
