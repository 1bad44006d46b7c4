package io.proverb.agent.hook;

import io.proverb.Proverb;
import io.proverb.agent.socket.Sockets;
import java.nio.channels.spi.SelectorProvider;
import java.util.function.Consumer;

/** What the hooks lead to, once Proverb is open. */
public record Engine(
    Proverb proverb, SelectorProvider channels, Sockets sockets, Consumer<String> onBypass) {}
