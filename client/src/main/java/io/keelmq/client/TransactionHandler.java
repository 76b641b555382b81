package io.keelmq.client;

import io.keelmq.client.internal.connection.Futures;
import io.keelmq.client.internal.connection.ServerListener;
import io.keelmq.client.internal.connection.Threads;
import io.keelmq.client.internal.message.StoredMessage;
import io.keelmq.client.internal.route.BrokerClient;
import io.keelmq.client.internal.route.BrokerEndpoint;
import io.keelmq.client.internal.send.SendReceipt;
import io.keelmq.common.internal.net.Address;
import io.keelmq.message.internal.MessageProperties;
import io.keelmq.message.internal.PropertyName;
import io.keelmq.message.internal.SysFlag;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.EndTransactionRequest;
import io.keelmq.protocol.internal.request.HalfMessageRef;
import java.io.IOException;
import java.util.HexFormat;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends a producer's commits and rollbacks of half messages, and runs the application's checker when a broker checks
 * back.
 */
final class TransactionHandler implements ServerListener {
    private static final Logger LOG = LoggerFactory.getLogger(TransactionHandler.class);

    /** Checks beyond this limit are dropped, and the broker repeats them later. */
    private static final int MAX_QUEUED_CHECKS = 1024;

    private static final int POSITION_DIGITS = 16;

    private final BrokerClient brokers;
    private final String group;
    private final TransactionChecker checker;
    private final ThreadPoolExecutor checks = Threads.singleThreadExecutor("checker", MAX_QUEUED_CHECKS);

    TransactionHandler(BrokerClient brokers, ProducerSettings.Transactional settings) {
        this.brokers = brokers;
        group = settings.group();
        checker = settings.checker();
    }

    Map<String, String> halfMessageProperties() {
        return Map.of(PropertyName.TRAN_MSG.text(), "true", MessageProperties.PRODUCER_GROUP, group);
    }

    Transaction open(SendReceipt receipt) {
        String offsetId = receipt.offsetId();
        long position = HexFormat.fromHexDigitsToLong(offsetId, offsetId.length() - POSITION_DIGITS, offsetId.length());
        return new DefaultTransaction(
                receipt.target().broker(),
                new HalfMessageRef(receipt.target().topic(), receipt.id(), position, receipt.offset()));
    }

    private boolean end(BrokerEndpoint broker, HalfMessageRef half, boolean commit, boolean afterCheck)
            throws IOException {
        int decision = commit ? SysFlag.TRANSACTION_COMMITTED : SysFlag.TRANSACTION_ROLLED_BACK;
        Frame request = new EndTransactionRequest(group, half, decision, afterCheck).encode();
        return Futures.await(brokers.call(broker, request, response -> {
            if (response.code() == ResponseCode.NOT_FOUND) {
                return false;
            }
            BrokerClient.requireSuccess(commit ? "commit the transaction" : "roll the transaction back", response);
            return true;
        }));
    }

    @Override
    public @Nullable Frame onRequest(Address server, Frame request) {
        if (request.code() != RequestCode.CHECK_TRANSACTION) {
            return null;
        }
        HalfMessageRef half = HalfMessageRef.decode(request);
        checks.execute(() -> check(new BrokerEndpoint("", request.text("bname", ""), server), half, request.body()));
        return Frame.success();
    }

    private void check(BrokerEndpoint broker, HalfMessageRef half, byte[] record) {
        try {
            TransactionChecker.Decision decision = Objects.requireNonNull(
                    checker.check(
                            new DefaultReceivedMessage(StoredMessage.decode(broker, record, brokers.maxInflatedBytes())
                                    .get(0))),
                    "the checker returned null");
            if (decision != TransactionChecker.Decision.UNKNOWN) {
                end(broker, half, decision == TransactionChecker.Decision.COMMIT, true);
            }
        } catch (Exception e) {
            LOG.warn("A transaction of group {} stays open, and will be checked again", group, e);
        }
    }

    @Override
    public void onDisconnect(Address server) {}

    void close() {
        checks.shutdownNow();
    }

    private final class DefaultTransaction implements Transaction {
        private final BrokerEndpoint broker;
        private final HalfMessageRef half;

        /** Prevents a second commit, after which RocketMQ would deliver the message twice. */
        private final AtomicBoolean decided = new AtomicBoolean();

        DefaultTransaction(BrokerEndpoint broker, HalfMessageRef half) {
            this.broker = broker;
            this.half = half;
        }

        @Override
        public String id() {
            return half.id();
        }

        @Override
        public boolean commit() {
            return decide(true);
        }

        @Override
        public boolean rollback() {
            return decide(false);
        }

        private boolean decide(boolean commit) {
            if (decided.getAndSet(true)) {
                throw new IllegalStateException("the transaction has been decided");
            }
            return ApiExceptions.unchecked(() -> end(broker, half, commit, false));
        }
    }
}
