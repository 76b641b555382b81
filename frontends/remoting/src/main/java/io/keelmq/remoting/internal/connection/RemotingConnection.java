package io.keelmq.remoting.internal.connection;

import io.keelmq.core.internal.cluster.LeaderLocator;
import io.keelmq.core.internal.session.ClientConnection;
import io.keelmq.core.internal.session.NameRule;
import io.keelmq.message.internal.PropertyName;
import io.keelmq.message.internal.RecordView;
import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.frame.ByteSink;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.frame.FrameView;
import io.keelmq.protocol.internal.frame.FrameWriter;
import io.keelmq.protocol.internal.frame.MalformedFrameException;
import io.keelmq.protocol.internal.request.ConsumerGroupRequest;
import io.keelmq.protocol.internal.request.HalfMessageRef;
import io.keelmq.transport.internal.AcceptedSocket;
import io.keelmq.transport.internal.Connection;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Speaks RocketMQ's remoting protocol with one client. It authenticates each request and passes it to its handler, and
 * encodes responses and the broker's own requests. Event loop only, unless a method says otherwise.
 */
public final class RemotingConnection extends Connection {
    private final RemotingLoopState shared;
    private final @Nullable String advertisedAddress;
    private final Request request;
    private final ClientCalls calls;

    public RemotingConnection(AcceptedSocket socket, RemotingLoopState shared, @Nullable String advertisedAddress) {
        super(socket, shared.framing());
        this.shared = shared;
        this.advertisedAddress = advertisedAddress;
        request = new Request(this, shared.frame(), shared.maxJsonDepth());
        calls = new ClientCalls(socket.loop(), this::write);
    }

    /** Narrows a connection that the core has found. Throws if that client speaks another protocol. */
    public static RemotingConnection of(ClientConnection connection) {
        if (connection instanceof RemotingConnection remoting) {
            return remoting;
        }
        throw new ProtocolException(
                ResponseCode.NOT_SUPPORTED, "that client does not speak RocketMQ's remoting protocol");
    }

    @Override
    protected boolean handleFrame(ByteBuffer bytes, int at, int frameBytes) {
        FrameView frame;
        try {
            frame = shared.frame().wrap(bytes, at, frameBytes);
        } catch (MalformedFrameException e) {
            throw RemotingFraming.framingError(e);
        }
        if (frame.isResponse()) {
            calls.onResponse(frame);
            return true;
        }
        Throwable failedPrecondition = request.begin();
        if (failedPrecondition != null) {
            request.responder().fail(failedPrecondition);
            return true;
        }
        try {
            admit(frame);
            if (frame.code() == RequestCode.END_TRANSACTION) {
                loop().shard().appendSendsBeforeCommit();
            } else if (!HandlerTable.isSend(frame.code())) {
                loop().shard().appendStagedSends(); // this request must see the sends that came before it
            }
            shared.handlers().handlerFor(frame.code()).handle(request);
        } catch (RuntimeException e) {
            request.responder().fail(e);
        }
        return !request.isPostponed();
    }

    /** Throws unless this connection, its user and this node may go on to the request's handler. */
    private void admit(FrameView frame) {
        if (lacksRequiredTls()) {
            throw refuseAndClose(
                    ResponseCode.NO_PERMISSION, "this broker takes TLS connections only: tls.server.mode is enforcing");
        }
        if (frame.bodyBytes() > shared.framing().maxBodyBytes()) { // the body was skipped, so nothing may read it
            if (HandlerTable.isSend(frame.code())) {
                shared.sizeLimit().check(frame.bodyBytes());
            }
            throw request.bodyTooLarge();
        }
        request.setPrincipal(shared.authenticator().authenticate(frame, this));
        String noSlot = claimSlot();
        if (noSlot != null) {
            throw refuseAndClose(ResponseCode.SYSTEM_BUSY, noSlot);
        }
        LeaderLocator replicaSet = shared.replicaSet();
        if (replicaSet != null && !replicaSet.isLeader() && !FollowerRequests.contains(frame.code())) {
            throw refuseAndClose(ResponseCode.SERVICE_NOT_AVAILABLE, replicaSet.unavailableReason());
        }
    }

    /** Returns the error for the caller to throw. The connection closes once that response has left. */
    public ProtocolException refuseAndClose(int code, String cause) {
        closeAfterCurrentRequest(cause);
        return new ProtocolException(code, cause);
    }

    /** Where the clients of this connection's listener reach the broker. Null for the broker's usual address. */
    public @Nullable String advertisedAddress() {
        return advertisedAddress;
    }

    /** An empty buffer for a response header. It is valid until the next call, or the next write of a {@link Frame}. */
    public ByteSink scratch() {
        return shared.scratch().clear();
    }

    void write(Frame frame) {
        writeReserved(
                frame.body().length <= largestResponseBytes()
                        ? frame
                        : Frame.response(ResponseCode.SYSTEM_BUSY)
                                .opaque(frame.opaque())
                                .remark(
                                        "the broker has no memory to spare for so large a response (maxUnsentBytes); try again"));
    }

    /** Writes a frame whatever its size, because its memory has been reserved. */
    public void writeReserved(Frame frame) {
        writeReserved(frame, frame.body().length == 0 ? List.of() : List.of(ByteBuffer.wrap(frame.body())));
    }

    /** Like {@link #writeReserved(Frame)}, with these pieces in place of the frame's own body. */
    public void writeReserved(Frame frame, List<ByteBuffer> body) {
        int bodyBytes = 0;
        for (ByteBuffer piece : body) {
            bodyBytes += piece.remaining();
        }
        ByteSink header = scratch();
        FrameWriter.writeJsonHeader(frame, bodyBytes, header);
        if (bodyBytes == 0) {
            write(header.bytes(), header.length());
            return;
        }
        ByteBuf bytes = allocate(header.length() + bodyBytes).writeBytes(header.bytes(), 0, header.length());
        body.forEach(bytes::writeBytes);
        write(bytes);
    }

    /** Sends a request, and waits a few seconds for the client's response. Callable from any thread. */
    public CompletableFuture<Frame> call(Frame question) {
        CompletableFuture<Frame> response = new CompletableFuture<>();
        boolean accepted = loop().execute(() -> {
            if (isOpen() && isReading()) {
                calls.start(question, response);
            } else {
                response.completeExceptionally(new IOException("the client is gone, or does not read"));
            }
        });
        return accepted ? response : CompletableFuture.failedFuture(new IOException("the broker is stopping"));
    }

    /** Sends a one-way request, unless the client has stopped reading. Callable from any thread. */
    private void push(Frame notice) {
        loop().execute(() -> {
            if (isReading()) {
                write(notice.oneWay());
            }
        });
    }

    @Override
    public NameRule nameRule() {
        return NameRule.ROCKETMQ;
    }

    @Override
    public void notifyMembersChanged(String group) {
        push(new ConsumerGroupRequest(group).encode(RequestCode.MEMBERS_CHANGED));
    }

    /** Our SDK then pulls even where its buffers are full. Other clients see a notice that changes nothing. */
    @Override
    public void notifyOffsetsReset(String group) {
        push(new ConsumerGroupRequest(group).encodeReset());
    }

    @Override
    public void checkTransaction(byte[] halfRecord, long commitLogOffset) {
        RecordView half = RecordView.of(halfRecord);
        String id = Objects.requireNonNullElse(half.properties().value(PropertyName.UNIQ_KEY), "");
        push(new HalfMessageRef(half.topic(), id, commitLogOffset, half.queueOffset())
                .encode(RequestCode.CHECK_TRANSACTION)
                .field("offsetMsgId", half.storeHost().offsetId(commitLogOffset))
                .field("bname", shared.brokerName())
                .body(halfRecord));
    }

    @Override
    protected void writeClosingNotice(String cause) {
        write(Frame.request(RequestCode.CLOSING).oneWay().remark(cause));
    }

    @Override
    protected void afterClose() {
        calls.failAll();
    }
}
