package io.proverb.smcr.option;

import io.proverb.linux.Descriptors;
import java.io.IOException;
import java.nio.channels.NetworkChannel;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The program, attached to this process's cgroup. It stays for the life of the process, because
 * listeners depend on it, and only a descriptor holds it, so it cannot stay longer.
 */
final class Attachment {
  private static final Logger LOG = LoggerFactory.getLogger(Attachment.class);
  private static @Nullable Attachment attached;
  private static @Nullable String failure;

  private final int marks;

  /** Opens a channel. */
  interface Opener<C extends NetworkChannel> {
    C open() throws IOException;
  }

  private Attachment(int marks) {
    this.marks = marks;
  }

  /** Attaches the program if the host allows it and it has not been tried before. */
  static synchronized Optional<Attachment> get() {
    if (attached == null && failure == null && Host.current().problem().isEmpty()) {
      try {
        attached = attach(Host.current().cgroup());
      } catch (IOException e) {
        failure =
            "the SMC TCP option is unavailable: "
                + e.getMessage()
                + "; it needs Linux 5.10 and leave to call bpf(2), or use discovery=assume";
        LOG.warn("{}", failure);
      }
    }
    return Optional.ofNullable(attached);
  }

  /** Why the kernel refused the program, if it did. */
  static synchronized Optional<String> failure() {
    return Optional.ofNullable(failure);
  }

  private static Attachment attach(Path cgroup) throws IOException {
    Kernel.link();
    try (var marks = Bpf.createSocketStorage();
        var listeners = Bpf.createArray(OptionProgram.PORTS);
        var program = Bpf.load(OptionProgram.assemble(marks.number(), listeners.number()));
        var directory = Kernel.open(cgroup)) {
      Bpf.link(program, directory).keep();
      marks.keep();
      LOG.info("attached the SMC TCP option's BPF program to {}", cgroup);
      return new Attachment(marks.number());
    }
  }

  /** Opens a socket that the program acts on. The mark ends with the socket. */
  <C extends NetworkChannel> C open(Opener<C> opener) throws IOException {
    int likely = Descriptors.next();
    C channel = opener.open();
    try {
      Bpf.put(marks, Descriptors.find(channel, likely));
      return channel;
    } catch (IOException | RuntimeException e) {
      channel.close();
      throw e;
    }
  }
}
