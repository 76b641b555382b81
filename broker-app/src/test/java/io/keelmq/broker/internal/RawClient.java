package io.keelmq.broker.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.frame.ByteSink;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.frame.FrameLayout;
import io.keelmq.protocol.internal.frame.FrameView;
import io.keelmq.protocol.internal.frame.FrameWriter;
import io.keelmq.protocol.internal.frame.HeaderEncoding;
import io.keelmq.protocol.internal.frame.RequestSigner;
import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;

/** Sends and receives remoting frames over a blocking socket. */
public final class RawClient implements Closeable {
    private static final int TIMEOUT_MILLIS = 20_000;

    private final Socket socket = new Socket();
    private final DataInputStream in;
    private final List<Frame> unclaimed = new ArrayList<>();
    private final AtomicInteger opaques = new AtomicInteger();

    private RequestSigner signer;

    public RawClient(InetSocketAddress address) throws IOException {
        socket.setReceiveBufferSize(64 << 10);
        socket.setTcpNoDelay(true);
        socket.setSoTimeout(TIMEOUT_MILLIS);
        socket.connect(address);
        in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
    }

    /** Signs its requests from now on. */
    public RawClient as(String user, String secret) {
        signer = new RequestSigner(user, secret);
        return this;
    }

    /** Waits until the broker closes the connection, and returns the reason that it gave. */
    public String awaitDisconnect() throws IOException {
        String reason = next(frame -> !frame.isResponse() && frame.code() == RequestCode.CLOSING)
                .remark();
        awaitClosedByBroker();
        return reason;
    }

    public void write(byte[] bytes) throws IOException {
        socket.getOutputStream().write(bytes);
    }

    /** Numbers the requests and writes them in one piece. */
    public void write(List<Frame> requests) throws IOException {
        ByteSink bytes = new ByteSink();
        if (signer != null) {
            requests.forEach(signer::sign);
        }
        requests.forEach(request ->
                bytes.put(FrameWriter.encode(request.opaque(opaques.incrementAndGet()), HeaderEncoding.JSON)));
        write(bytes.toArray());
    }

    public Frame start(Frame request) throws IOException {
        write(List.of(request));
        return request;
    }

    public Frame call(Frame request) throws IOException {
        return responseTo(start(request));
    }

    public Frame ok(Frame request) throws IOException {
        Frame response = call(request);
        assertThat(response.code()).as(response.toString()).isZero();
        return response;
    }

    public void refused(Frame request, int code, String cause) throws IOException {
        Frame response = call(request);
        assertThat(response.code()).as(response.toString()).isEqualTo(code);
        assertThat(response.remark()).contains(cause);
    }

    public Frame responseTo(Frame request) throws IOException {
        return next(frame -> frame.isResponse() && frame.opaque() == request.opaque());
    }

    public Frame next(Predicate<Frame> wanted) throws IOException {
        for (int i = 0; ; i++) {
            if (i == unclaimed.size()) {
                unclaimed.add(read());
            }
            if (wanted.test(unclaimed.get(i))) {
                return unclaimed.remove(i);
            }
        }
    }

    /** The unclaimed responses that arrive before the response to one further request. */
    public List<Frame> responsesSoFar() throws IOException {
        call(Frame.request(RequestCode.CLUSTER_INFO));
        return unclaimed.stream().filter(Frame::isResponse).toList();
    }

    /** The frames that have arrived, and that no call has claimed. */
    public List<Frame> unclaimed() {
        return List.copyOf(unclaimed);
    }

    private Frame read() throws IOException {
        int length = in.readInt();
        ByteBuffer bytes = ByteBuffer.allocate(Integer.BYTES + length).putInt(length);
        in.readFully(bytes.array(), Integer.BYTES, length);
        return new FrameView().wrap(bytes, 0, FrameLayout.frameBytes(bytes, 0)).toFrame();
    }

    public void awaitClosedByBroker() {
        assertThatThrownBy(() -> next(frame -> false)).isInstanceOfAny(EOFException.class, SocketException.class);
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
