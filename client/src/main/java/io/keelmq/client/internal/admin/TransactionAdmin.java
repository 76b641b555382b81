package io.keelmq.client.internal.admin;

import io.keelmq.client.internal.connection.Futures;
import io.keelmq.client.internal.connection.UnsupportedException;
import io.keelmq.client.internal.route.BrokerClient;
import io.keelmq.client.internal.route.BrokerEndpoint;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.body.OpenTransactions;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.DecideTransactionRequest;
import java.io.IOException;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Sends one broker the SDK's requests to list, commit and roll back open transactions, for an operator. KeelMQ only.
 * Thread-safe; calls block.
 */
public record TransactionAdmin(BrokerClient brokers) {
    /** Reads all pages. A transaction that the broker checks meanwhile appears on two pages, and is returned once. */
    public Collection<OpenTransactions.Transaction> list(BrokerEndpoint broker) throws IOException {
        Map<String, OpenTransactions.Transaction> byId = new LinkedHashMap<>();
        for (long from = 0; from >= 0; ) {
            Frame response = call(broker, OpenTransactions.request(from));
            OpenTransactions page = OpenTransactions.decode(
                    BrokerClient.requireSuccess("list the transactions of " + broker.name(), response)
                            .body());
            page.transactions().forEach(open -> byId.putIfAbsent(open.id(), open));
            from = page.next();
        }
        return byId.values();
    }

    /** Returns false if the broker has no open transaction with this id. */
    public boolean decide(BrokerEndpoint broker, String id, boolean commit) throws IOException {
        Frame response = call(broker, new DecideTransactionRequest(id, commit).encode());
        if (response.code() == ResponseCode.NOT_FOUND) {
            return false;
        }
        BrokerClient.requireSuccess("decide a transaction on " + broker.name(), response);
        return true;
    }

    private Frame call(BrokerEndpoint broker, Frame request) throws IOException {
        Frame response = Futures.await(brokers.call(broker, request, frame -> frame));
        if (response.code() == ResponseCode.NOT_SUPPORTED) {
            throw new UnsupportedException(broker.name() + " cannot list or decide transactions, which needs KeelMQ");
        }
        return response;
    }
}
