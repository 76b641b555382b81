package io.keelmq.client.internal.route;

import io.keelmq.client.internal.connection.ClientException;
import io.keelmq.client.internal.connection.ConnectionPool;
import io.keelmq.client.internal.connection.ErrorResponseException;
import io.keelmq.client.internal.connection.NoResponseException;
import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.frame.Frame;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** Asks brokers, and turns each way of failing into a {@link ClientException} that names the broker. */
public final class BrokerClient {
    /** Turns an answer into a result, on the network thread. */
    public interface ResponseDecoder<T> {
        T decode(Frame response) throws ClientException;
    }

    private final ConnectionPool connections;
    private final Duration timeout;

    private final int maxInflatedBytes;
    private final BrokerAddressCache addresses;
    private final Runnable onPossibleFailover;

    /** {@code doubt} runs when a broker may have moved. */
    public BrokerClient(
            ConnectionPool connections,
            Duration timeout,
            int maxInflatedBytes,
            BrokerAddressCache addresses,
            Runnable onPossibleFailover) {
        this.addresses = addresses;
        this.onPossibleFailover = onPossibleFailover;
        this.connections = connections;
        this.timeout = timeout;
        this.maxInflatedBytes = maxInflatedBytes;
    }

    /** For the bodies of the messages that they send. */
    public int maxInflatedBytes() {
        return maxInflatedBytes;
    }

    /** Returns the answer if it is a success. The action completes "could not ...". */
    public static Frame requireSuccess(String action, Frame response) throws ErrorResponseException {
        if (response.code() != ResponseCode.SUCCESS) {
            throw new ErrorResponseException(action, response);
        }
        return response;
    }

    public <T> CompletableFuture<T> call(BrokerEndpoint broker, Frame request, ResponseDecoder<T> reader) {
        return call(broker, request, Duration.ZERO, reader);
    }

    /** Fails unless the answer is a success. The action completes "could not ...". */
    public CompletableFuture<Frame> callExpectingSuccess(BrokerEndpoint broker, String action, Frame request) {
        return call(broker, request, response -> requireSuccess(action, response));
    }

    /** For a request that the broker may hold for a time. */
    public <T> CompletableFuture<T> call(
            BrokerEndpoint named, Frame request, Duration hold, ResponseDecoder<T> reader) {
        BrokerEndpoint broker = addresses.current(named);
        return connections.call(broker.address(), request, timeout.plus(hold)).handle((response, failure) -> {
            if (failure != null || response.code() == ResponseCode.SERVICE_NOT_AVAILABLE) {
                onPossibleFailover.run();
            }
            try {
                if (failure instanceof NoResponseException noResponse) {
                    throw explain(broker, noResponse);
                }
                return reader.decode(response);
            } catch (ProtocolException e) {
                throw new CompletionException(
                        new ClientException(broker + " sent an unreadable answer: " + e.remark(), e));
            } catch (ClientException e) {
                throw new CompletionException(e);
            }
        });
    }

    private static NoResponseException explain(BrokerEndpoint broker, NoResponseException noResponse) {
        String advice = noResponse.requestSent()
                        || String.valueOf(noResponse.getMessage()).contains("TLS")
                ? ""
                : "; if it runs, the address that it advertises (brokerIP1) is wrong for this network";
        return new NoResponseException(
                broker + " does not answer (" + noResponse.getMessage() + ")" + advice, noResponse.requestSent());
    }
}
