/** Verbs between processes on one host, over shared memory. */
module io.proverb.shm {
  requires io.proverb.verbs;
  requires io.proverb.linux;
  requires org.slf4j;
  requires static org.osgi.service.component.annotations;

  provides io.proverb.verbs.VerbsProvider with
      io.proverb.shm.ShmProvider;
}
