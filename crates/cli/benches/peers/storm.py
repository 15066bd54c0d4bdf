"""Prints Storm's value for a PRISM model, with stormpy 2. Arguments: MODEL CONSTANTS PROPERTY."""

import sys

import stormpy

path, constants, query = sys.argv[1:]
program = stormpy.parse_prism_program(path)
properties = stormpy.parse_properties(query, program)
program, properties = stormpy.instantiate_constants(program, constants, properties)
model = stormpy.build_model(program, properties)
result = stormpy.model_checking(model, properties[0], only_initial_states=True)
print(result.get_value(model.initial_states[0]))
