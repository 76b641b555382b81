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

/**
 * Sends requests to brokers at their current address, and converts each failure to a {@link ClientException} that names
 * the broker.
 */
public final class BrokerClient {
    /** Converts a response to a result. Runs on the network thread. */
    public interface ResponseDecoder<T> {
        T decode(Frame response) throws ClientException;
    }

    private final ConnectionPool connections;
    private final Duration timeout;

    private final int maxInflatedBytes;
    private final BrokerAddressCache addresses;
    private final Runnable onPossibleFailover;

    /** {@code onPossibleFailover} runs when a failure suggests that a broker's leader has changed. */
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

    /** Returns the size limit for decompressing the bodies of received messages. */
    public int maxInflatedBytes() {
        return maxInflatedBytes;
    }

    /** Returns the response if it is a success, and otherwise throws with the message "could not ACTION". */
    public static Frame requireSuccess(String action, Frame response) throws ErrorResponseException {
        if (response.code() != ResponseCode.SUCCESS) {
            throw new ErrorResponseException(action, response);
        }
        return response;
    }

    public <T> CompletableFuture<T> call(BrokerEndpoint broker, Frame request, ResponseDecoder<T> reader) {
        return call(broker, request, Duration.ZERO, reader);
    }

    /** Fails with the message "could not ACTION" unless the response is a success. */
    public CompletableFuture<Frame> callExpectingSuccess(BrokerEndpoint broker, String action, Frame request) {
        return call(broker, request, response -> requireSuccess(action, response));
    }

    /** Sends a long poll, whose {@code hold} time is added to the request timeout. */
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
                        new ClientException(broker + " sent a malformed response: " + e.remark(), e));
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
                broker + " does not respond (" + noResponse.getMessage() + ")" + advice, noResponse.requestSent());
    }
}
