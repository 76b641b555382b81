package io.keelmq.client.internal;

import io.keelmq.client.internal.admin.TopicAdmin;
import io.keelmq.client.internal.admin.TransactionAdmin;
import io.keelmq.client.internal.connection.Address;
import io.keelmq.client.internal.connection.Connections;
import io.keelmq.client.internal.pull.Offsets;
import io.keelmq.client.internal.pull.Puller;
import io.keelmq.client.internal.route.Brokers;
import io.keelmq.client.internal.route.NameService;
import io.keelmq.client.internal.send.Sender;
import java.time.Duration;
import java.util.List;

/** One installation's name service and brokers, over shared connections and one network thread. Any thread. */
public final class Client implements AutoCloseable {
    private final Connections connections = new Connections();
    private final NameService nameService;
    private final Sender sender;
    private final Puller puller;
    private final Offsets offsets;
    private final TopicAdmin topics;
    private final TransactionAdmin transactions;

    /** Connects on first use. The timeout is for each request; a long poll gets its hold time on top. */
    public Client(List<Address> nameServers, Duration timeout) {
        Brokers brokers = new Brokers(connections, timeout);
        nameService = new NameService(connections, nameServers, timeout);
        sender = new Sender(nameService, brokers);
        puller = new Puller(brokers);
        offsets = new Offsets(brokers);
        topics = new TopicAdmin(nameService, brokers);
        transactions = new TransactionAdmin(brokers);
    }

    public TransactionAdmin transactions() {
        return transactions;
    }

    public NameService nameService() {
        return nameService;
    }

    public Sender sender() {
        return sender;
    }

    public Puller puller() {
        return puller;
    }

    public Offsets offsets() {
        return offsets;
    }

    public TopicAdmin topics() {
        return topics;
    }

    /** Fails the requests that are still in flight. */
    @Override
    public void close() {
        connections.close();
    }
}
