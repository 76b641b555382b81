package io.keelmq.core.internal.send;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelmq.core.internal.session.ClientConnection;
import io.keelmq.core.internal.session.EventLoop;
import io.keelmq.message.internal.PropertyBuffer;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** Checks that the results which wait for a flush count against their connection. */
class PendingFlushesTest {
    private static <T> T stub(Class<T> type, InvocationHandler handler) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
    }

    @Test
    void theIdOfATimerCountsAsInFlight() {
        AtomicInteger inFlight = new AtomicInteger();
        ClientConnection connection =
                stub(ClientConnection.class, (proxy, addInFlight, arguments) -> inFlight.addAndGet((int) arguments[0]));
        EventLoop loop = stub(
                EventLoop.class, (proxy, method, arguments) -> method.getName().equals("nowNanos") ? 0L : null);
        SendResults results = new SendResults();
        results.add()
                .begin(
                        connection,
                        0,
                        stub(SendListener.class, (proxy, method, arguments) -> null),
                        new PropertyBuffer())
                .setTimerId(new TimerId("orders", "i".repeat(30_000), 0));

        new PendingFlushes(loop, Duration.ofSeconds(5)).hold(results, new CompletableFuture<>());

        assertThat(inFlight).hasValueGreaterThanOrEqualTo(30_000);
    }
}
