package io.keelmq.e2e;

import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.frame.FrameView;
import io.keelmq.protocol.internal.frame.FrameWriter;
import io.keelmq.protocol.internal.frame.HeaderEncoding;
import io.keelmq.protocol.internal.frame.RequestSigner;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.IntFunction;
import javax.net.ssl.SSLContext;

/** Opens connections that exceed the broker's limits, and keeps them open until it is closed. */
final class AbusiveClients implements AutoCloseable {
    private final InetSocketAddress broker;
    private final SSLContext tls;
    private final RequestSigner signer = new RequestSigner("mob", "mob-secret");
    private final List<Closeable> sockets = new ArrayList<>();

    AbusiveClients(int port, SSLContext tls) {
        broker = new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
        this.tls = tls;
    }

    byte[] encode(Frame request) {
        return FrameWriter.encode(signer.sign(request), HeaderEncoding.JSON);
    }

    Socket connect(boolean encrypted) throws IOException {
        Socket socket = new Socket();
        sockets.add(socket);
        socket.setReceiveBufferSize(4096);
        socket.setSoTimeout((int) ChildProcess.TIMEOUT.toMillis());
        socket.connect(broker);
        return encrypted ? tls.getSocketFactory().createSocket(socket, "127.0.0.1", broker.getPort(), true) : socket;
    }

    /** Writes as much as the socket takes at once, and never the rest. */
    void abandon(byte[] bytes, int count) throws IOException {
        SocketChannel channel = SocketChannel.open(broker);
        sockets.add(channel);
        channel.configureBlocking(false);
        channel.write(ByteBuffer.wrap(bytes, 0, count));
    }

    /** Reads the next frame and returns its remark; empty if it has none. */
    static String readRemark(Socket socket) throws IOException {
        DataInputStream in = new DataInputStream(socket.getInputStream());
        int length = in.readInt();
        ByteBuffer bytes = ByteBuffer.allocate(Integer.BYTES + length).putInt(length);
        in.readFully(bytes.array(), Integer.BYTES, length);
        return Objects.requireNonNullElse(
                new FrameView().wrap(bytes, 0, bytes.capacity()).toFrame().remark(), "");
    }

    /** Sends numbered requests until one is rejected, and returns the reason. */
    String sendUntilRejected(Socket socket, IntFunction<Frame> requests) throws IOException {
        for (int i = 0; i < 100_000; i++) {
            socket.getOutputStream().write(encode(requests.apply(i)));
            String remark = readRemark(socket);
            if (!remark.isEmpty()) {
                return remark;
            }
        }
        return "never refused";
    }

    @Override
    public void close() throws IOException {
        for (Closeable socket : sockets) {
            socket.close();
        }
    }
}
