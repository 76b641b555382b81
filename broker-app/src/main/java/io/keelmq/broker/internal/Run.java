package io.keelmq.broker.internal;

import io.keelmq.broker.internal.inspect.Desk;
import io.keelmq.broker.internal.metadata.MetadataWriter;
import io.keelmq.broker.internal.replication.FollowerGate;
import io.keelmq.broker.internal.replication.Group;
import io.keelmq.broker.internal.security.Needs;
import io.keelmq.broker.internal.security.Security;
import io.keelmq.store.internal.MessageStore;
import java.io.Closeable;
import java.io.IOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An open store with all that serves it. A single broker has one; a member of a group has a new one after each time it has led. */
final class Run implements Closeable {
    private final MessageStore store;
    private final MetadataWriter writer = new MetadataWriter();
    private final Desk desk = new Desk();
    private @Nullable Services services;

    /** Takes the store over. */
    Run(MessageStore store) {
        this.store = store;
    }

    void serve(Front front, @Nullable Group group) {
        Security security = front.security();
        security.useStore(store.metadata(), store.offsets());
        Services serving = new Services(front, store, writer, group);
        services = serving;
        store.onVisible(serving::onVisible);
        OperatorServices operators = new OperatorServices(
                front.config(), front.shown(), store, security, serving.forOperators(), desk, front.time());
        front.server()
                .serve(
                        front.time(),
                        loop -> Needs.requireDeclared(operators.addTo(serving.routesFor(
                                loop,
                                group == null ? security.newGate() : new FollowerGate(security.newGate(), group)))),
                        serving::housekeeping);
        front.readiness().run(operators.forHttp());
    }

    /** The term is 0 for a single broker. */
    void lead(long term) {
        Objects.requireNonNull(services).lead(term);
    }

    /** So that no more clients are sent here. */
    void leaveRoutes() throws IOException {
        if (services != null) {
            services.cluster().close();
        }
    }

    @Override
    public void close() throws IOException {
        try (store;
                writer;
                desk) {
            leaveRoutes();
        }
    }
}
