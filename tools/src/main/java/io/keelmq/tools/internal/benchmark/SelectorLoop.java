package io.keelmq.tools.internal.benchmark;

import static java.util.Objects.requireNonNull;

import io.keelmq.common.internal.net.Address;
import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.frame.FrameView;
import io.keelmq.protocol.internal.frame.MalformedFrameException;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Serves all connections of one benchmark run with an NIO selector, on the caller's thread. */
final class SelectorLoop implements Closeable {
    /** A writer stops adding requests to {@link #out} once it holds this much. */
    static final int WRITE_BYTES = 256 << 10;
    /** The largest request body, which is also the brokers' default limit. */
    static final int MAX_BODY_BYTES = 4 << 20;

    private static final int MAX_HEADER_BYTES = 4 << 10;
    private static final int CONNECT_TIMEOUT_MILLIS = 10_000;

    private final Address broker;
    private final Selector selector = Selector.open();
    private final List<SocketChannel> channels = new ArrayList<>();
    private final ByteBuffer in = ByteBuffer.allocateDirect(1 << 20);
    private final ByteBuffer out = ByteBuffer.allocateDirect(WRITE_BYTES + MAX_HEADER_BYTES + MAX_BODY_BYTES);
    private final FrameView response = new FrameView();

    SelectorLoop(Address broker) throws IOException {
        this.broker = broker;
    }

    BenchmarkConnection connect(BenchmarkConnection.Handler handler) throws IOException {
        int number = channels.size() + 1;
        try {
            SocketChannel channel = SocketChannel.open();
            channels.add(channel);
            channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
            channel.socket().connect(new InetSocketAddress(broker.host(), broker.port()), CONNECT_TIMEOUT_MILLIS);
            SelectionKey key = channel.configureBlocking(false).register(selector, SelectionKey.OP_READ);
            BenchmarkConnection connection = new BenchmarkConnection(channel, key, handler);
            key.attach(connection);
            return connection;
        } catch (IOException e) {
            String advice = number > 1 ? "; use fewer --connections, or raise ulimit -n on both sides" : "";
            throw new IOException("connection " + number + " to " + broker + " failed: " + e.getMessage() + advice, e);
        }
    }

    /** Returns the cleared, shared buffer in which to collect requests for {@code BenchmarkConnection.write}. */
    ByteBuffer out() {
        return out.clear();
    }

    /** Serves the connections that are ready. A selector cannot wait under a millisecond. */
    void poll(long maxWaitNanos) throws IOException {
        long waitMillis = TimeUnit.NANOSECONDS.toMillis(maxWaitNanos) - 1;
        try {
            if (waitMillis > 0) {
                selector.select(this::serve, waitMillis);
            } else {
                selector.selectNow(this::serve);
            }
        } catch (UncheckedIOException e) {
            throw requireNonNull(e.getCause());
        } catch (MalformedFrameException | ProtocolException e) {
            throw new IOException("the broker sent a malformed response: " + e.getMessage(), e);
        }
    }

    private void serve(SelectionKey key) {
        try {
            ((BenchmarkConnection) key.attachment()).onSelected(in, response);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() throws IOException {
        selector.close();
        for (SocketChannel channel : channels) {
            channel.close();
        }
    }
}
