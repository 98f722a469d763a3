//! Evaluates the kernel's expressions. A plan without a predicate only rearranges the fields of actions.

use std::sync::Arc;

use delta_kernel::expressions::Scalar;
use delta_kernel::schema::{DataType, SchemaRef};
use delta_kernel::{
    EngineData, EvaluationHandler, Expression, ExpressionEvaluator, ExpressionRef, KernelError, KernelResult,
    PredicateEvaluator, PredicateRef,
};
use serde_json::{Map, Value};

use super::actions::{Actions, field, only_reads};

pub(super) struct Expressions;

impl EvaluationHandler for Expressions {
    fn new_expression_evaluator(
        &self,
        _input: SchemaRef,
        expression: ExpressionRef,
        output: DataType,
    ) -> KernelResult<Arc<dyn ExpressionEvaluator>> {
        Ok(Arc::new(Projection { expression, output }))
    }

    fn new_predicate_evaluator(&self, _: SchemaRef, _: PredicateRef) -> KernelResult<Arc<dyn PredicateEvaluator>> {
        only_reads()
    }

    fn create_many(&self, _: SchemaRef, _: Vec<Vec<Scalar>>) -> KernelResult<Box<dyn EngineData>> {
        only_reads()
    }
}

struct Projection {
    expression: ExpressionRef,
    output: DataType,
}

impl ExpressionEvaluator for Projection {
    fn evaluate(&self, batch: &dyn EngineData) -> KernelResult<Box<dyn EngineData>> {
        let Actions(rows) = batch.any_ref().downcast_ref().ok_or_else(|| KernelError::engine_data_type("actions"))?;
        let rows = rows.iter().map(|row| evaluate(&self.expression, &self.output, row));
        Ok(Box::new(Actions(rows.collect::<KernelResult<_>>()?)))
    }
}

fn evaluate(expression: &Expression, output: &DataType, row: &Value) -> KernelResult<Value> {
    match (expression, output) {
        (Expression::Column(name), _) => Ok(field(row, name).clone()),
        (Expression::Literal(Scalar::Null(_)), _) => Ok(Value::Null),
        (Expression::Struct(members, None), DataType::Struct(fields)) => {
            let mut object = Map::new();
            for (member, field) in members.iter().zip(fields.fields()) {
                object.insert(field.name.clone(), evaluate(member, &field.data_type, row)?);
            }
            Ok(object.into())
        }
        _ => Err(KernelError::unsupported(format_args!("the expression {expression}"))),
    }
}
