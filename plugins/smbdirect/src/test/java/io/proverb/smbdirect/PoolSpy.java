package io.proverb.smbdirect;

import io.proverb.plugin.Domain;
import io.proverb.plugin.Endpoint;
import io.proverb.plugin.ManagedProtocol;
import io.proverb.plugin.Scope;
import io.proverb.plugin.SlotPool;
import io.proverb.settings.Setting;
import io.proverb.verbs.ConnectRequest;
import io.proverb.verbs.Route;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Passes everything on to a protocol, keeps hold of its pools, and counts its calls. */
final class PoolSpy implements ManagedProtocol {
  private final ManagedProtocol protocol;
  private final Map<Object, SlotPool> pools = new HashMap<>();
  private final Map<String, Integer> calls = new HashMap<>();

  PoolSpy(ManagedProtocol protocol) {
    this.protocol = protocol;
  }

  int taken(String name) {
    return pools.entrySet().stream()
        .filter(pool -> pool.getKey().toString().startsWith(name))
        .mapToInt(pool -> pool.getValue().size() - pool.getValue().available())
        .sum();
  }

  int calls(String method) {
    return calls.getOrDefault(method, 0);
  }

  @Override
  public String scheme() {
    return protocol.scheme();
  }

  @Override
  public boolean isStream() {
    return protocol.isStream();
  }

  @Override
  public List<Setting<?>> settings() {
    return protocol.settings();
  }

  @Override
  public void connect(Endpoint endpoint, Route route) throws IOException {
    protocol.connect(watch(Endpoint.class, endpoint), route);
  }

  @Override
  public void accept(Endpoint endpoint, ConnectRequest request) throws IOException {
    protocol.accept(watch(Endpoint.class, endpoint), request);
  }

  private <T> T watch(Class<T> type, T target) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (_, method, arguments) -> {
              calls.merge(method.getName(), 1, Integer::sum);
              try {
                return note(method.invoke(target, arguments), arguments);
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
            }));
  }

  private Object note(Object result, Object[] arguments) {
    if (result instanceof SlotPool pool) {
      pools.put(arguments[0], pool);
    }
    return switch (result) {
      case Scope scope -> watch(Scope.class, scope);
      case Domain domain -> watch(Domain.class, domain);
      case null, default -> result;
    };
  }
}
