package io.keelmq.client;

import io.keelmq.client.internal.Checks;
import io.keelmq.client.internal.Client;
import io.keelmq.client.internal.connection.Address;
import java.time.Duration;
import java.util.List;

/**
 * What all clients are told. One thread.
 *
 * @param <B> the kind of builder
 */
public abstract class ClientBuilder<B extends ClientBuilder<B>> {
    private final List<Address> nameServers;
    private Duration requestTimeout = Duration.ofSeconds(10);

    ClientBuilder(String nameService) {
        nameServers = Address.parseList(nameService);
    }

    /** How long to wait for each answer, beside the time of a long poll. Default: 10 s. */
    public B requestTimeout(Duration value) {
        requestTimeout = Checks.positive("the request timeout", value);
        return self();
    }

    @SuppressWarnings("unchecked") // only this package's builders extend it
    final B self() {
        return (B) this;
    }

    final Client newClient() {
        return new Client(nameServers, requestTimeout);
    }
}
