package io.keelmq.transport.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.EventLoop;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class NetworkServerTest {
    private static final int WAITING = 100;
    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    private final List<Socket> clients = new ArrayList<>();
    private final AtomicInteger accepted = new AtomicInteger();
    private final CompletableFuture<Void> loopIsBusy = new CompletableFuture<>();
    private final CompletableFuture<Void> allAreWaiting = new CompletableFuture<>();
    private final CompletableFuture<Integer> acceptedInNextTurn = new CompletableFuture<>();

    @AfterEach
    void closeClients() throws IOException {
        for (Socket client : clients) {
            client.close();
        }
    }

    @Test
    void oneTurnAcceptsTheClientsThatConnectedDuringALongTurn() throws Exception {
        NetworkLimits limits = new NetworkLimits(10_000, 10_000, 1 << 20, 1 << 20, TIMEOUT, TIMEOUT);
        InetAddress loopback = InetAddress.getLoopbackAddress();
        try (NetworkServer server = new NetworkServer(1, limits, TlsDetector.OFF, System::nanoTime)) {
            int port = server.bindChannels(
                    new ListenPort(new InetSocketAddress(loopback, 0), "test", "port"),
                    channel -> onAccepted(channel.eventLoop()));
            try {
                clients.add(new Socket(loopback, port));
                assertThat(loopIsBusy).succeedsWithin(TIMEOUT);
                for (int i = 0; i < WAITING; i++) {
                    clients.add(new Socket(loopback, port));
                }
            } finally {
                allAreWaiting.complete(null);
            }

            assertThat(acceptedInNextTurn).succeedsWithin(TIMEOUT).isEqualTo(WAITING);
        }
    }

    /** A task runs at the end of the turn in which it was submitted. */
    private void onAccepted(EventLoop loop) {
        int count = accepted.incrementAndGet();
        if (count == 1) {
            loop.execute(() -> {
                loopIsBusy.complete(null);
                allAreWaiting.join();
            });
        } else if (count == 2) {
            loop.execute(() -> acceptedInNextTurn.complete(accepted.get() - 1));
        }
    }
}
