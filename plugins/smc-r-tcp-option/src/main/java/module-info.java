/** The SMC TCP option, by which SMC-R finds peers on other hosts. */
module io.proverb.smcr.option {
  requires io.proverb;
  requires io.proverb.linux;
  requires jdk.net;
  requires org.slf4j;
  requires static org.jspecify;
  requires static org.osgi.service.component.annotations;

  provides io.proverb.plugin.TcpMarker with
      io.proverb.smcr.option.SmcOptionMarker;
}
