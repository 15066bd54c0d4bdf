"""Prints Storm's value for a PRISM model. Arguments: MODEL CONSTANTS PROPERTY."""

import sys

import stormpy

path, constants, query = sys.argv[1:]
program = stormpy.parse_prism_program(path)
program = program.define_constants(
    stormpy.parse_constants_string(program.expression_manager, constants)
)
properties = stormpy.parse_properties_for_prism_program(query, program)
model = stormpy.build_model(program, properties)
result = stormpy.model_checking(model, properties[0], only_initial_states=True)
print(result.at(model.initial_states[0]))
