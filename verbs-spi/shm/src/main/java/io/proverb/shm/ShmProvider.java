package io.proverb.shm;

import io.proverb.linux.Native;
import io.proverb.linux.Syscall;
import io.proverb.settings.Settings;
import io.proverb.shm.ring.Membarrier;
import io.proverb.verbs.Driver;
import io.proverb.verbs.Reactor;
import io.proverb.verbs.VerbsException;
import io.proverb.verbs.VerbsException.Reason;
import io.proverb.verbs.VerbsProvider;
import java.lang.foreign.Linker;
import org.osgi.service.component.annotations.Component;

/** Verbs between processes of one user on one Linux host, over shared memory. */
@Component(service = VerbsProvider.class)
public final class ShmProvider implements VerbsProvider {
  /** Makes the provider. Nothing native is touched until a driver is opened. */
  public ShmProvider() {}

  @Override
  public String name() {
    return "shm";
  }

  @Override
  public Kind kind() {
    return Kind.LOCAL;
  }

  @Override
  @SuppressWarnings("restricted")
  public Driver open(Reactor reactor, Settings settings) throws VerbsException {
    String system = System.getProperty("os.name");
    String architecture = System.getProperty("os.arch");
    if (!Syscall.isKnown(system, architecture)) {
      throw new VerbsException(
          Reason.UNAVAILABLE,
          "shm needs Linux on amd64 or aarch64, not %s on %s; use another provider"
              .formatted(system, architecture));
    }
    Native.link("io.proverb.shm", Linker.nativeLinker()::downcallHandle);
    Membarrier.registerSoon();
    return new ShmDriver(reactor, settings);
  }
}
