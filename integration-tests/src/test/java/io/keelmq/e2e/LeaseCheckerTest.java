package io.keelmq.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Tests that the {@link LeaseChecker} detects each kind of violation, and accepts what a broker may do. */
class LeaseCheckerTest {
    private final LeaseChecker history = new LeaseChecker();
    private final LeaseChecker.Lease first = history.onReceived("m", 100, 200);

    @BeforeEach
    void storeTheMessage() {
        history.sent.add("m");
        history.stored.add("m");
    }

    private static void ack(LeaseChecker.Lease lease, long millis) {
        lease.onAckSent();
        lease.onAckSucceeded(millis);
    }

    private void assertFound(String start) {
        assertThat(history.violations()).singleElement().asString().startsWith(start);
    }

    @Test
    void aMessageMayComeAgainAfterAnExpiryOrALateOrUnansweredAck() {
        ack(history.onReceived("m", 200, 300), 300);
        history.onReceived("m", 300, 400).onAckSent();
        ack(history.onReceived("m", 400, 500), 410);

        assertThat(history.violations()).isEmpty();
    }

    @Test
    void anEarlierLeaseMayArriveLate() {
        ack(first, 110);
        history.onReceived("m", 150, 90);

        assertThat(history.violations()).isEmpty();
    }

    @Test
    void anAcknowledgedMessageMustNotComeBack() {
        ack(first, 199);
        history.onReceived("m", 900, 1000);

        assertFound("came back");
    }

    @Test
    void aMessageMustNotBeHandedOutDuringItsLease() {
        ack(history.onReceived("m", 199, 300), 210);

        assertFound("handed out");
    }

    @Test
    void anExtensionMustHold() {
        first.onExtended(300);
        ack(history.onReceived("m", 250, 350), 260);

        assertFound("handed out");
    }

    @Test
    void anUnacknowledgedMessageMustComeAgain() {
        assertFound("lost before it was acknowledged");
    }

    @Test
    void aSentMessageMustBeStored() {
        history.stored.clear();

        assertFound("lost: m");
    }

    @Test
    void aRetriedSendMustBeStoredOnce() {
        ack(first, 110);
        history.stored.add("m");

        assertFound("stored twice");
    }
}
