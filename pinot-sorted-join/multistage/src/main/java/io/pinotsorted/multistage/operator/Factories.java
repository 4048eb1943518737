package io.pinotsorted.multistage.operator;

import io.pinotsorted.core.exchange.MailboxKeeper;
import io.pinotsorted.core.memory.Resources;
import org.apache.pinot.query.runtime.operator.factory.AggregateOperatorFactory;
import org.apache.pinot.query.runtime.operator.factory.JoinOperatorFactory;
import org.apache.pinot.query.runtime.operator.factory.QueryOperatorFactoryProvider;

/** The plugin's operator factories, around those that a process already had. */
public final class Factories implements QueryOperatorFactoryProvider {
  private final JoinOperatorFactory joins;
  private final AggregateOperatorFactory aggregates;

  private Factories(JoinOperatorFactory joins, AggregateOperatorFactory aggregates) {
    this.joins = joins;
    this.aggregates = aggregates;
  }

  public static Factories forServer(
      QueryOperatorFactoryProvider stock, Resources resources, MailboxKeeper keeper) {
    return new Factories(
        new JoinFactory(stock.getJoinOperatorFactory(), resources),
        new StepFactory(stock.getAggregateOperatorFactory(), resources, keeper));
  }

  public static Factories forBroker(QueryOperatorFactoryProvider stock, MailboxKeeper keeper) {
    return new Factories(
        new JoinFactory(stock.getJoinOperatorFactory(), null),
        new StepFactory(stock.getAggregateOperatorFactory(), Resources.ofBroker(), keeper));
  }

  @Override
  public JoinOperatorFactory getJoinOperatorFactory() {
    return joins;
  }

  @Override
  public AggregateOperatorFactory getAggregateOperatorFactory() {
    return aggregates;
  }
}
