package io.keelmq.client.internal.route;

import io.keelmq.client.internal.connection.ClientException;
import io.keelmq.client.internal.connection.Connections;
import io.keelmq.client.internal.connection.NoAnswerException;
import io.keelmq.client.internal.connection.RefusedException;
import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.frame.Frame;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** Asks brokers, and turns each way of failing into a {@link ClientException} that names the broker. */
public final class Brokers {
    /** Turns an answer into a result, on the network thread. */
    public interface Reader<T> {
        T read(Frame answer) throws ClientException;
    }

    private final Connections connections;
    private final Duration timeout;

    private final int maxInflatedBytes;
    private final Masters masters;
    private final Runnable doubt;

    /** {@code doubt} runs when a broker may have moved. */
    public Brokers(Connections connections, Duration timeout, int maxInflatedBytes, Masters masters, Runnable doubt) {
        this.masters = masters;
        this.doubt = doubt;
        this.connections = connections;
        this.timeout = timeout;
        this.maxInflatedBytes = maxInflatedBytes;
    }

    /** For the bodies of the messages that they send. */
    public int maxInflatedBytes() {
        return maxInflatedBytes;
    }

    /** Returns the answer if it is a success. The action completes "could not ...". */
    public static Frame succeeded(String action, Frame answer) throws RefusedException {
        if (answer.code() != ResponseCode.SUCCESS) {
            throw new RefusedException(action, answer);
        }
        return answer;
    }

    public <T> CompletableFuture<T> ask(BrokerEndpoint broker, Frame request, Reader<T> reader) {
        return ask(broker, request, Duration.ZERO, reader);
    }

    /** Fails unless the answer is a success. The action completes "could not ...". */
    public CompletableFuture<Frame> require(BrokerEndpoint broker, String action, Frame request) {
        return ask(broker, request, answer -> succeeded(action, answer));
    }

    /** For a request that the broker may hold for a time. */
    public <T> CompletableFuture<T> ask(BrokerEndpoint named, Frame request, Duration hold, Reader<T> reader) {
        BrokerEndpoint broker = masters.now(named);
        return connections.call(broker.address(), request, timeout.plus(hold)).handle((answer, failure) -> {
            if (failure != null || answer.code() == ResponseCode.SERVICE_NOT_AVAILABLE) {
                doubt.run();
            }
            try {
                if (failure instanceof NoAnswerException silence) {
                    throw explain(broker, silence);
                }
                return reader.read(answer);
            } catch (ProtocolException e) {
                throw new CompletionException(
                        new ClientException(broker + " sent an unreadable answer: " + e.remark(), e));
            } catch (ClientException e) {
                throw new CompletionException(e);
            }
        });
    }

    private static NoAnswerException explain(BrokerEndpoint broker, NoAnswerException silence) {
        String mend =
                silence.requestSent() || String.valueOf(silence.getMessage()).contains("TLS")
                        ? ""
                        : "; if it runs, the address that it advertises (brokerIP1) is wrong for this network";
        return new NoAnswerException(
                broker + " does not answer (" + silence.getMessage() + ")" + mend, silence.requestSent());
    }
}
