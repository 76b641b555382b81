package io.keelmq.store.internal.delivery;

/** Reserves memory for one POP response. Messages are leased only after that, so the response can always be sent. */
public interface ResponseBudget {
    ResponseBudget UNLIMITED = new ResponseBudget() {
        @Override
        public int availableBytes() {
            return Integer.MAX_VALUE;
        }

        @Override
        public boolean tryReserve(int bytes) {
            return true;
        }
    };

    /** How much more could be reserved now. */
    int availableBytes();

    boolean tryReserve(int bytes);
}
