package io.keelmq.client.internal;

import io.keelmq.client.internal.admin.GroupAdmin;
import io.keelmq.client.internal.admin.Lookups;
import io.keelmq.client.internal.admin.OperationsClient;
import io.keelmq.client.internal.admin.StoredQueues;
import io.keelmq.client.internal.admin.TimerAdmin;
import io.keelmq.client.internal.admin.TopicAdmin;
import io.keelmq.client.internal.admin.TransactionAdmin;
import io.keelmq.client.internal.connection.Address;
import io.keelmq.client.internal.connection.Connections;
import io.keelmq.client.internal.connection.Protection;
import io.keelmq.client.internal.pull.Offsets;
import io.keelmq.client.internal.pull.Puller;
import io.keelmq.client.internal.route.Brokers;
import io.keelmq.client.internal.route.MasterWatch;
import io.keelmq.client.internal.route.Masters;
import io.keelmq.client.internal.route.NameService;
import io.keelmq.client.internal.send.Sender;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;

/** One installation's name service and brokers, over shared connections and one network thread. Any thread. */
public final class Client implements AutoCloseable {
    private final Connections connections;
    private final Brokers brokers;
    private final NameService nameService;
    private final Sender sender;

    /** Containers share host names and process ids, so most of it is random. */
    private final String id =
            "keelmq-" + ProcessHandle.current().pid() + "@" + HexFormat.of().toHexDigits(new SecureRandom().nextLong());

    /** Connects on first use. The timeout is for each request; a long poll gets its hold time on top. */
    public Client(List<Address> nameServers, Duration timeout, Protection protection) {
        connections = new Connections(protection);
        Masters masters = new Masters(connections);
        nameService = new NameService(connections, nameServers, timeout, masters);
        MasterWatch watch = new MasterWatch(connections, nameService);
        if (nameServers.size() > 1) { // as the clients of a replicated group have
            watch.watchSilence();
        }
        brokers = new Brokers(connections, timeout, protection.maxInflatedBytes(), masters, watch::doubt);
        sender = new Sender(nameService, brokers);
    }

    public String id() {
        return id;
    }

    public Connections connections() {
        return connections;
    }

    public Brokers brokers() {
        return brokers;
    }

    public NameService nameService() {
        return nameService;
    }

    public Sender sender() {
        return sender;
    }

    public Puller puller() {
        return new Puller(brokers);
    }

    public Offsets offsets() {
        return new Offsets(brokers);
    }

    public StoredQueues storedQueues() {
        return new StoredQueues(nameService, brokers, offsets());
    }

    public TopicAdmin topics() {
        return new TopicAdmin(nameService, brokers);
    }

    public GroupAdmin groups() {
        return new GroupAdmin(brokers);
    }

    public Lookups lookups() {
        return new Lookups(nameService, brokers);
    }

    public OperationsClient operations() {
        return new OperationsClient(brokers);
    }

    public TimerAdmin timers() {
        return new TimerAdmin(nameService, brokers);
    }

    public TransactionAdmin transactions() {
        return new TransactionAdmin(brokers);
    }

    /** Fails the requests that are still in flight. */
    @Override
    public void close() {
        connections.close();
    }
}
