package io.keelmq.replication.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.keelmq.common.internal.net.Endpoint;
import io.keelmq.core.internal.cluster.Peer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class RatisPeerClientTest {
    private final AtomicLong nanos = new AtomicLong();

    @Test
    void aSlowConnectionOutlivesCallsThatTimeOutButNotALongSilence() throws IOException {
        try (ServerSocket silent = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
                RatisPeerClient client = new RatisPeerClient(new PeerTls(null), Duration.ofMillis(100), nanos::get)) {
            Peer peer = new Peer("n1", new Endpoint("127.0.0.1", silent.getLocalPort()));
            silent.setSoTimeout(20_000);

            timeOut(client, peer, 4);
            try (Socket unused = silent.accept()) {
                silent.setSoTimeout(1);
                assertThatIOException().isThrownBy(silent::accept).isInstanceOf(SocketTimeoutException.class);

                nanos.addAndGet(RatisPeerClient.MAX_SILENCE.toNanos());
                timeOut(client, peer, 2);
                silent.setSoTimeout(20_000);
                try (Socket second = silent.accept()) {
                    assertThat(second.isConnected()).isTrue();
                }
            }
        }
    }

    private static void timeOut(RatisPeerClient client, Peer peer, int calls) {
        for (int i = 0; i < calls; i++) {
            assertThatIOException()
                    .isThrownBy(() -> client.query(peer, new byte[1]))
                    .withMessageContaining("n1 does not respond");
        }
    }
}
