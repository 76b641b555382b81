package io.keelmq.remoting.internal.nameservice;

import io.keelmq.common.internal.net.Endpoint;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.frame.FrameLayout;
import io.keelmq.protocol.internal.frame.FrameView;
import io.keelmq.protocol.internal.frame.FrameWriter;
import io.keelmq.protocol.internal.frame.HeaderEncoding;
import io.keelmq.protocol.internal.frame.RequestSigner;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.jspecify.annotations.Nullable;

/** Sends blocking requests to another name server over one socket. One thread uses it, and any thread may close it. */
final class NameServerConnection implements Closeable {
    private static final int TIMEOUT_MILLIS = 5000;

    private final Socket plain = new Socket();
    private final FrameView view = new FrameView();
    private Socket socket = plain;
    private @Nullable RequestSigner signer;
    private int lastOpaque;

    void connect(Endpoint address, NameServerConfig settings) throws IOException {
        NameServerConfig.SignedAs user = settings.user();
        signer = user == null ? null : user.signer();
        plain.setTcpNoDelay(true);
        plain.connect(new InetSocketAddress(address.host(), address.port()), TIMEOUT_MILLIS);
        NameServerConfig.Trust tls = settings.tls();
        if (tls != null) {
            SSLSocket encrypted = (SSLSocket)
                    tls.context().getSocketFactory().createSocket(plain, address.host(), address.port(), true);
            SSLParameters parameters = encrypted.getSSLParameters();
            parameters.setEndpointIdentificationAlgorithm("HTTPS");
            encrypted.setSSLParameters(parameters);
            socket = encrypted;
        }
    }

    /** Throws unless the response is a success. */
    Frame call(Frame request) throws IOException {
        Frame response = ask(request);
        if (!response.isResponse() || response.code() != ResponseCode.SUCCESS) {
            throw new IOException("it says: " + response.remark());
        }
        return response;
    }

    /** Returns the response, whatever its code. */
    Frame ask(Frame request) throws IOException {
        request.opaque(++lastOpaque);
        socket.setSoTimeout(TIMEOUT_MILLIS);
        socket.getOutputStream()
                .write(FrameWriter.encode(signer == null ? request : signer.sign(request), HeaderEncoding.JSON));
        return read();
    }

    private Frame read() throws IOException {
        DataInputStream in = new DataInputStream(socket.getInputStream());
        byte[] prefix = new byte[FrameLayout.PREFIX_BYTES];
        in.readFully(prefix);
        byte[] frame = Arrays.copyOf(prefix, FrameLayout.frameBytes(ByteBuffer.wrap(prefix), 0));
        in.readFully(frame, prefix.length, frame.length - prefix.length);
        return view.wrap(ByteBuffer.wrap(frame), 0, frame.length).toFrame();
    }

    /**
     * Waits, and throws at once if the name server closes the connection meanwhile. A name server sends nothing else
     * unasked.
     */
    void idle(int millis) throws IOException {
        socket.setSoTimeout(millis);
        try {
            var unused = socket.getInputStream().read();
        } catch (SocketTimeoutException quiet) {
            return;
        }
        throw new EOFException();
    }

    @Override
    public void close() throws IOException {
        plain.close();
    }
}
